// SPDX-License-Identifier: Apache-2.0
#include "soak/company.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <csignal>

namespace softdpu::test::soak {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 60s;

/// A victim that no survivor had met leaves its socket and its ports for the next process to sweep.
size_t files_left_by_victim() {
  constexpr size_t socket_and_ports = 5;
  for (const Board::Place& place : Board::get().places) {
    if (place.acknowledged[static_cast<size_t>(Lane::data)] != 0) return 0;
  }
  return socket_and_ports;
}

Words joined_words(Words front, const Words& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

void check_output(Company::Member& member) {
  const bool complains = member.program.is_tool()
                             ? member.has_said("\n  rule ") || member.has_said("Sanitizer") ||
                                   member.has_said("runtime error")
                             : !member.process.output().empty();
  if (!complains) return;
  std::this_thread::sleep_for(100ms);  // for the rest of the message
  throw std::runtime_error("a process has reported a fault");
}

}  // namespace

Company::Member::Member(const Program& program, const Words& environment)
    : program(program), process(program.command, joined_words(environment, program.environment)) {}

Company::Company(const Cast& cast)
    : cast_(cast),
      environment_{"TMPDIR=" + scratch().string(), "SOFTDPU_ALLOW=" + cast.expected_findings} {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // so that orphans show
  Board::get();
  first_files_ = scratch_files();
  first_files_.insert({"fabric", "fabric/lock"});
  if (first_files_.contains("far")) first_files_.insert("far/lock");
  for (const Program& program : cast.survivors) {
    survivors_.emplace_back(program, joined_words(environment_, Footprint::environment()));
    if (program.is_tool())
      await("a tool to start",
            [&] { return survivors_.back().has_said(program.serves_once_it_says); });
  }
}

Company::Member& Company::start_victim() {
  // LeakSanitizer stops the threads from a process of its own, which a disruption would upset.
  const bool is_spared = Board::get().plan.disruption == Disruption::none;
  return victim_.emplace(
      *cast_.victim,
      joined_words(environment_, {fmt::format("ASAN_OPTIONS=detect_leaks={:d}", is_spared)}));
}

int Company::bury_victim() {
  watch();
  return victim_->process.join();
}

void Company::watch() {
  for (Member& survivor : survivors_) {
    check_output(survivor);
    if (!survivor.process.target().has_ended()) continue;
    throw std::runtime_error(
        fmt::format("a survivor has ended with status {}", survivor.process.join()));
  }
  if (!victim_) return;
  check_output(*victim_);
  if (victim_->program.is_tool() && victim_->has_said(victim_->program.serves_once_it_says)) {
    Board::get().at(Seat::victim).serving = true;
  }
}

void Company::await(const std::string& what, const std::function<bool()>& done) {
  const auto start = std::chrono::steady_clock::now();
  for (watch(); !done(); watch()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) throw std::runtime_error("a minute has passed, waiting for " + what);
    std::this_thread::sleep_for(300us + waited / 16);
  }
}

void Company::take_baseline() {
  for (Member& survivor : survivors_) {
    await("a survivor to come to rest", [&] {
      std::this_thread::sleep_for(25ms);  // a peer is forgotten 20 ms after its last sign of life
      const Footprint before = std::exchange(survivor.baseline, Footprint::of(survivor.process));
      return survivor.baseline == before && is_asleep(survivor.process);
    });
  }
  baseline_files_ = scratch_files().size();
}

std::string Company::leftovers(size_t most_files) {
  std::string text;
  for (Member& survivor : survivors_) {
    survivor.latest = Footprint::of(survivor.process);
    text += survivor.latest.growth_since(survivor.baseline);
  }
  for (const pid_t child : children_of(getpid())) {
    const auto is_it = [&](const Member& member) { return member.process.pid() == child; };
    if (std::ranges::any_of(survivors_, is_it) || waitpid(child, nullptr, WNOHANG) > 0) continue;
    text += fmt::format(" the orphan {};", child);
  }
  if (const std::set<std::string> files = scratch_files(); files.size() > most_files) {
    text += fmt::format(" the files {};", fmt::join(files, ", "));
  }
  return text;
}

void Company::await_baseline() {
  std::string left;
  try {
    await("the round's resources to be given back",
          [&] { return (left = leftovers(baseline_files_ + files_left_by_victim())).empty(); });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}:{}", error.what(), left));
  }
}

void Company::end_round() {
  victim_.reset();
  for (Member& survivor : survivors_) {
    check_output(survivor);
    survivor.process.forget_output();
  }
}

void Company::dismiss() {
  while (!survivors_.empty()) {
    Member& last = survivors_.back();
    last.program.is_tool() ? void(last.process.target().signal(SIGTERM)) : last.process.end_input();
    if (!eventually([&] { return last.process.target().has_ended() || usleep(1000) != 0; })) {
      throw std::runtime_error("a survivor does not exit");
    }
    check_output(last);
    if (const int status = last.process.join(); status != 0) {
      throw std::runtime_error(fmt::format("a survivor has exited with status {}", status));
    }
    survivors_.pop_back();
  }
  if (const std::string left = leftovers(first_files_.size()); !left.empty()) {
    throw std::runtime_error("after the last process there remain" + left);
  }
}

std::string Company::describe() {
  std::string text;
  const auto add = [&](const char* part, Member& member) {
    text +=
        fmt::format("\n--- the {}, `{}`, threads:", part, fmt::join(member.program.command, " "));
    std::error_code gone;
    const auto threads = TaskState::folder_of(member.process.pid()) / "task";
    for (const auto& thread : std::filesystem::directory_iterator(threads, gone)) {
      text += fmt::format(" {}:{}", TaskState::read(thread.path()).letter,
                          read_file(thread.path() / "wchan"));
    }
    text += "\n" + member.process.output();
  };
  if (victim_) add("victim", *victim_);
  for (Member& survivor : survivors_) add("survivor", survivor);
  return text;
}

}  // namespace softdpu::test::soak
