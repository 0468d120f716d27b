// SPDX-License-Identifier: Apache-2.0
#include "soak/referee.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "soak/company.hpp"

namespace softdpu::test::soak {
namespace {

constexpr uint32_t rehearsals = 3;

uint64_t number_in(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoull(text) : otherwise;
}

/// Sets up each round, and sends the signals that the victims do not send themselves.
class Referee {
 public:
  Referee(const Cast& cast, Company& company) : cast_(cast), company_(company) {}

  /// Whether the disruption landed.
  bool play(const Plan& plan) {
    begin(plan);
    const bool landed = plan.disruption == Disruption::none ? time_start_up() : disrupt(plan);
    const bool killed = await_victims_end();
    await_survivor();
    if (cast_.audit) cast_.audit(board_);
    return plan.disruption == Disruption::kill && started_ ? killed : landed;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void begin(Plan plan) {
    const bool is_tool = !cast_.victim || cast_.victim->is_tool();
    // A tool exits when it is told to, which is hardest on it in mid-traffic.
    terminates_ = is_tool && cast_.victim && plan.stage == Stage::exit;
    if (terminates_) plan.stage = Stage::traffic;
    // One that is a survivor's child starts and exits as the other survivor comes and goes.
    if (!cast_.victim) plan.stage = std::clamp(plan.stage, Stage::connect, Stage::disconnect);
    new (&board_) Board{.plan = plan, .serial = ++serial_, .victim_is_tool = is_tool};

    announced_.reset();
    began_ = Clock::now();
    started_ = cast_.victim ? &company_.start_victim() : nullptr;
    if (!is_tool) started_->process.tell(static_cast<char>(Order::be_victim));
    if (!started_) board_.at(Seat::victim).serving = true;

    Company::Member& last = company_.survivors().back();
    Board::Place& survivor = board_.at(Seat::survivor);
    if (last.program.is_tool()) {
      survivor.serving = survivor.finished = true;
    } else {
      last.process.tell(
          static_cast<char>(cast_.survivor_is_confined ? Order::survive_confined : Order::survive));
    }
  }

  const Target& victim() {
    if (started_) return started_->process.target();
    if (announced_) return *announced_;
    Process& parent = company_.survivors().front().process;
    size_t at = 0;
    company_.await("the victim to be announced", [&] {
      at = parent.output().find(cast_.victim_is_announced_by);
      return at != std::string::npos && parent.output().ends_with('\n');
    });
    const pid_t pid = std::stoi(parent.output().substr(at + cast_.victim_is_announced_by.size()));
    announced_.emplace(pid);
    // It may have ended, and its id must not lead us to a stranger.
    if (TaskState::of(pid).parent != parent.pid()) announced_->forget();
    return *announced_;
  }

  bool time_start_up() {
    company_.await("the victim to start", [&] {
      return started_ ? !board_.victim_is_tool || board_.at(Seat::victim).serving
                      : board_.at(Seat::survivor).stage >= Stage::traffic;
    });
    start_up_ = Clock::now() - began_;
    return true;
  }

  bool signal_tool(const Plan& plan) {
    company_.await("the cue", [&] { return board_.cued.load(); });
    // With no delay the survivor waits for the disruption, which then cannot miss.
    board_.aimed = plan.delay != microseconds(0) || plan.stage < Stage::traffic;
    const Target& tool = victim();
    if (terminates_) {
      board_.doomed = true;
      tool.signal(SIGTERM);
    }
    const bool is_starting = plan.stage == Stage::start;
    std::this_thread::sleep_for(is_starting ? start_up_ * plan.start_up_share : plan.delay);
    if (plan.disruption == Disruption::kill) board_.doomed = true;
    const bool landed = tool.signal(plan.disruption == Disruption::kill ? SIGKILL : SIGSTOP);
    board_.aimed = board_.signalled = true;
    return landed;
  }

  bool disrupt(const Plan& plan) {
    const bool sent = !board_.victim_is_tool || signal_tool(plan);
    const Target& target = victim();
    company_.await("the disruption", [&] { return target.has_ended() || target.is_stopped(); });
    if (plan.disruption == Disruption::kill) return sent;
    if (target.has_ended()) return false;
    board_.paused = true;
    std::this_thread::sleep_for(std::min(plan.pause, cast_.longest_pause));
    if (plan.disruption == Disruption::pause_then_kill) board_.doomed = true;
    target.signal(plan.disruption == Disruption::pause_then_kill ? SIGKILL : SIGCONT);
    return true;
  }

  /// Whether it is known to have been killed.
  bool await_victims_end() {
    const Target& target = victim();
    if (started_ && board_.victim_is_tool && !board_.doomed) {
      await_survivor();
      target.signal(SIGTERM);
    }
    company_.await("the victim to end", [&] { return target.has_ended(); });
    const int status = started_ ? company_.bury_victim() : 0;
    const bool killed = status == 128 + SIGKILL && board_.doomed;
    if (status != 0 && !killed) {
      throw std::runtime_error(fmt::format("the victim has ended with status {}", status));
    }
    board_.victim_ended = true;
    return killed;
  }

  void await_survivor() {
    company_.await("the survivor to finish its round",
                   [&] { return board_.at(Seat::survivor).finished.load(); });
  }

  const Cast& cast_;
  Company& company_;
  Board& board_ = Board::get();
  uint32_t serial_ = 0;
  Clock::duration start_up_{};

  // Of the current round.
  Clock::time_point began_;
  bool terminates_ = false;
  Company::Member* started_ = nullptr;
  std::optional<Target> announced_;
};

}  // namespace

void soak(const Cast& cast) {
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  const uint64_t seed = number_in("SOAK_SEED", 1), rounds = number_in("SOAK_ROUNDS", Plan::cycle);
  uint64_t own_seed = seed;
  for (const char letter : name) own_seed = own_seed * 131 + letter;

  Company company(cast);
  Referee referee(cast, company);
  Plan plan;
  uint32_t round = 0;
  try {
    for (uint32_t number = 0; number < rehearsals; ++number) {
      referee.play(plan = Plan::for_rehearsal(number));
      company.end_round();
    }
    company.take_baseline();
    while (round < rounds) {
      plan = Plan::for_round(own_seed, round++);
      for (;; plan = plan.sooner()) {
        const bool landed = referee.play(plan);
        company.await_baseline();
        company.end_round();
        if (landed) break;
      }
    }
    int64_t growth = 0;
    for (const Company::Member& survivor : company.survivors()) {
      growth += survivor.latest.heap_bytes - survivor.baseline.heap_bytes;
    }
    company.dismiss();
    fmt::print("{}: {} disruptions survived; heap {:+} bytes\n", name, round, growth);
  } catch (const std::exception& error) {
    Board& board = Board::get();
    ADD_FAILURE() << fmt::format(
        "{}\nin round {} from seed {}: {}\nthe victim had reached the stage '{}', and the survivor "
        "'{}'{}\nTo replay: ./dev soak --seed {} --case {} --rounds {}\n"
        "or, in this build: SOAK_SEED={} SOAK_ROUNDS={} {} --gtest_filter=Soak.{}",
        error.what(), round, seed, plan.describe(), name_of(board.at(Seat::victim).stage),
        name_of(board.at(Seat::survivor).stage), company.describe(), seed, name,
        std::max(round, 1U), seed, round, std::filesystem::read_symlink("/proc/self/exe").string(),
        name);
  }
}

}  // namespace softdpu::test::soak
