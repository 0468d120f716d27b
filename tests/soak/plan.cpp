// SPDX-License-Identifier: Apache-2.0
#include "soak/plan.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>

#include "support/pattern.hpp"

namespace softdpu::test::soak {
namespace {

/// The standard distributions differ between libraries, and a seed must mean the same everywhere.
class Dice {
 public:
  Dice(uint64_t seed, uint32_t stream) : engine_(seed * 0x9e3779b97f4a7c15 + stream) {}

  uint64_t any() { return engine_(); }
  uint32_t below(uint32_t limit) { return any() % limit; }
  bool one_in(uint32_t count) { return below(count) == 0; }
  double share() { return std::ldexp(static_cast<double>(any() >> 11), -53); }
  /// Every order of magnitude is as likely as any other.
  int64_t spread(double least, double most) {
    return std::llround(least * std::pow(most / least, share()));
  }

 private:
  std::mt19937_64 engine_;
};

constexpr std::array stage_names{"start", "connect", "traffic", "disconnect", "exit"};
constexpr std::array disruption_names{"SIGKILL", "SIGSTOP and SIGCONT", "SIGSTOP and SIGKILL"};
static_assert(Plan::cycle == stage_names.size() * disruption_names.size());

}  // namespace

const char* name_of(Stage stage) { return stage_names[static_cast<size_t>(stage)]; }

Plan Plan::for_round(uint64_t seed, uint32_t round) {
  Dice dice(seed, round);
  Plan plan{.data_seed = dice.any(), .messages = 1 + dice.below(most_messages)};
  plan.disruption = static_cast<Disruption>(round % disruption_names.size());
  plan.stage = static_cast<Stage>(round % stage_names.size());
  plan.step = dice.below(plan.stage == Stage::traffic ? plan.messages : 3);
  if (plan.stage == Stage::start) plan.step = 0;
  plan.delay = microseconds(dice.spread(5, plan.stage == Stage::start ? 10'000 : 2'000));
  plan.start_up_share = dice.share();
  // A long one can outlast each of the library's own time limits, of which the longest is 5 s.
  const bool is_long = dice.one_in(16) && round >= cycle;
  plan.pause = microseconds(is_long ? dice.spread(200'000, 8'000'000) : dice.spread(200, 50'000));
  if (dice.one_in(3)) {
    plan.quitter = dice.one_in(2) ? Seat::victim : Seat::survivor;
    plan.quits_after = dice.one_in(3) ? 0 : dice.below(plan.messages);
  }
  plan.sleeps = dice.one_in(2);
  plan.victim_is_confined = dice.one_in(4);
  return plan;
}

Plan Plan::for_rehearsal(uint32_t number) {
  return {.data_seed = number,
          .all_largest = number == 2,
          .sleeps = number % 2 == 0,
          .victim_is_confined = number == 1};
}

Plan Plan::sooner() const {
  Plan again = *this;
  ++again.data_seed;
  again.delay /= 8;
  if (again.delay == microseconds(0)) again.step /= 2;
  return again;
}

std::string Plan::describe() const {
  if (disruption == Disruption::none) return "a rehearsal, with no disruption";
  std::string text = fmt::format("{} at {} us after step {} of the stage '{}'; {} messages; {}",
                                 disruption_names[size_t(disruption)], delay.count(), step,
                                 name_of(stage), messages, sleeps ? "asleep" : "polling");
  if (disruption != Disruption::kill) text += fmt::format("; a pause of {} us", pause.count());
  if (victim_is_confined) text += "; no cross-memory calls by the victim";
  if (quitter) {
    text += fmt::format("; the {} quits after {}", quitter == Seat::victim ? "victim" : "survivor",
                        quits_after);
  }
  return text;
}

std::string_view Message::bytes() const { return all_noise().substr(source, size); }

Script script_of(const Plan& plan, Seat sender, Lane lane, size_t largest, size_t unit) {
  Dice dice(plan.data_seed, 2 * static_cast<uint32_t>(sender) + static_cast<uint32_t>(lane));
  Script script;
  const size_t most_units = largest / unit;
  for (size_t place = 0; script.size() < plan.messages;) {
    const size_t size =
        unit * (plan.all_largest ? most_units : dice.spread(1, static_cast<double>(most_units)));
    script.push_back({dice.below(UINT32_MAX), dice.below(Message::largest), size, place});
    place += (size + 7) / 8 * 8;
  }
  return script;
}

std::string_view all_noise() {
  static const std::vector<uint8_t> bytes = pattern(2 * Message::largest, 1);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace softdpu::test::soak
