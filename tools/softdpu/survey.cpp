// SPDX-License-Identifier: Apache-2.0
#include "survey.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "fabric/process/local_process.hpp"

namespace softdpu::command {
namespace {

using fabric::StatsEntry;

constexpr auto answer_patience = std::chrono::seconds(1);

std::string program_of(int pid) {
  std::string name;
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", pid)), name);
  return name;
}

}  // namespace

void Survey::Question::read() {
  if (settled()) return;
  const bool ended = channel->ended();
  while (const fabric::Message* message = channel->in().peek()) {
    StatsEntry entry;
    std::memcpy(&entry, message->payload.data(), std::min(sizeof entry, message->payload.size()));
    channel->in().consume();
    if (entry.kind == StatsEntry::Kind::end) {
      answer.answered = true;
    } else if (entry.kind == StatsEntry::Kind::process) {
      answer.program = entry.name.view();
      answer.side = entry.state.view();
      answer.node = entry.node;
      answer.taken = Clock::now();
    } else {
      answer.entries.push_back(entry);
    }
  }
  channel->flush();
  if (ended) channel.reset();
}

std::vector<ProcessStats> Survey::take() {
  for (const fabric::Address address : fabric::LocalProcess::get().directory().others()) {
    if (questions_.contains(address.number)) continue;
    auto channel = fabric::Channel::open(address, fabric::stats_port);
    if (!channel) continue;
    const int pid = channel->peer().pid();
    questions_[address.number] = {std::move(channel), {address, pid, false, program_of(pid)}};
  }

  for (const auto give_up = Clock::now() + answer_patience; Clock::now() < give_up;) {
    bool waiting = false;
    for (auto& [number, question] : questions_) {
      question.read();
      waiting |= !question.settled() && !question.overdue;
    }
    if (!waiting) break;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }

  std::vector<ProcessStats> all;
  for (auto& [number, question] : questions_) {
    if (question.answer.answered || question.channel) all.push_back(question.answer);
    if (!question.settled()) all.back().entries.clear();
    question.overdue = true;
  }
  std::erase_if(questions_, [](const auto& asked) { return asked.second.settled(); });
  std::ranges::sort(all, {}, &ProcessStats::pid);
  return all;
}

}  // namespace softdpu::command
