// SPDX-License-Identifier: Apache-2.0
#include "client.hpp"

namespace softdpu::command {

WireClient::WireClient(HubWatch& watch, wire::End end, TakeFrame take_frame)
    : watch_(watch),
      end_(end),
      take_frame_(std::move(take_frame)),
      plug_(std::move(end), take_frame_ ? wire::Role::listener : wire::Role::speaker,
            [this](wire::Kind kind, wire::Octets bytes, wire::Plug::Link&) { take(kind, bytes); }) {
  if (take_frame_) watch_.wait_until([&] { return plug_.is_known(); });
}

void WireClient::take(wire::Kind kind, wire::Octets bytes) {
  if (kind == wire::Kind::answer_part || kind == wire::Kind::answer_end) {
    answer_.append(bytes.begin(), bytes.end());
    is_answered_ = kind == wire::Kind::answer_end;
  } else if (kind == wire::Kind::frame && take_frame_) {
    take_frame_(bytes);
  }
}

void WireClient::speak_to(std::string program) {
  const Lock lock(wire::Hub::get().mutex());
  plug_.speak_to(std::move(program));
}

bool WireClient::await_ready_program(Clock::time_point deadline) {
  // Nothing announces a new program to a speaker.
  constexpr std::chrono::milliseconds search_interval{5};
  do {
    plug_.find_programs();
    if (watch_.wait_until([&] { return plug_.is_program_ready(); }, Clock::now() + search_interval))
      return true;
  } while (Clock::now() < deadline);
  return false;
}

std::optional<std::string> WireClient::ask(wire::Kind question, wire::Octets bytes,
                                           std::chrono::seconds patience) {
  watch_.wait_until([&] { return plug_.knows_states(); }, Clock::now() + wire::Hub::patience);
  Lock lock(wire::Hub::get().mutex());
  answer_.clear();
  is_answered_ = false;
  if (plug_.send(question, bytes) != wire::Plug::Sent::yes) return std::nullopt;
  const fabric::Address asked = plug_.program();
  plug_.flush_links();
  lock.unlock();

  std::optional<std::string> answer;
  const auto is_over = [&] {
    if (is_answered_) answer = answer_;
    return is_answered_ || !plug_.has_program() || plug_.program() != asked;
  };
  watch_.wait_until(is_over, Clock::now() + patience);
  return answer;
}

// An answer comes behind every frame that its program has sent, even one that found no room.
void WireClient::take_last_frames() {
  for (const std::string& program : wire::Plug::programs_at(end_)) {
    speak_to(program);
    if (!ask(wire::Kind::counters_question, {}, wire::Hub::patience) &&
        get(&wire::Plug::has_program))
      break;
  }
  wire::Hub::get().run();  // for what a program that has gone, or is stopped, left behind
}

}  // namespace softdpu::command
