// SPDX-License-Identifier: Apache-2.0
#include "soak/turn.hpp"

#include <unistd.h>

#include <bit>
#include <csignal>
#include <ctime>

#include "support/confinement.hpp"

namespace softdpu::test::soak {
namespace {

/// The kernel sends it, so it can come at any instruction.
void signal_self_after(microseconds delay, int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  const itimerspec when{.it_value = {0, std::chrono::nanoseconds(delay).count() + 1}};
  timer_t timer{};
  ASSERT_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  ASSERT_EQ(timer_settime(timer, 0, &when, nullptr), 0);
}

bool progress_all(const Engines& engines) {
  bool worked = false;
  for (const Engine* engine : engines) worked |= engine->progress();
  return worked;
}

/// Arms the engines, lets `sleep` wait on their handles, and clears them.
void sleep_on(const Engines& engines, const std::function<void(std::vector<pollfd>&)>& sleep) {
  std::vector<pollfd> handles;
  for (const Engine* engine : engines) {
    EXPECT_OK(doca_pe_request_notification(engine->get()));
    handles.push_back({engine->handle(), POLLIN, 0});
  }
  sleep(handles);
  for (const Engine* engine : engines) {
    EXPECT_OK(doca_pe_clear_notification(engine->get(), engine->handle()));
  }
}

/// Empty once the referee has no more.
std::optional<Order> await_order(const Engines& engines) {
  for (bool has_come = false; !has_come;) {
    if (progress_all(engines)) continue;
    sleep_on(engines, [&](std::vector<pollfd>& handles) {
      handles.push_back({STDIN_FILENO, POLLIN, 0});
      poll(handles.data(), handles.size(), -1);
      has_come = handles.back().revents != 0;
    });
  }
  Order order{};
  return read(STDIN_FILENO, &order, 1) == 1 ? std::optional(order) : std::nullopt;
}

}  // namespace

Turn::Turn(Seat seat)
    : seat_(seat),
      peer_seat_(seat == Seat::victim ? Seat::survivor : Seat::victim),
      own_(board_.at(seat_)),
      peer_(board_.at(peer_seat_)),
      times_disruption_(plan().disruption != Disruption::none &&
                        (seat == Seat::victim || board_.victim_is_tool)) {}

Script Turn::own_script(Lane lane, size_t largest) const {
  return script_of(plan(), seat_, lane, largest);
}

Script Turn::peer_script(Lane lane, size_t largest) const {
  return script_of(plan(), peer_seat_, lane, largest);
}

void Turn::enter(Stage stage) {
  if (stage > plan().stage) start_disruption();
  // On a busy machine the referee could otherwise be a whole stage late.
  if (board_.cued) run_until({}, [&] { return board_.signalled.load(); });
  own_.stage = stage;
  steps_ = 0;
  step();
}

void Turn::step() {
  if (own_.stage == plan().stage && steps_++ == plan().step) start_disruption();
}

void Turn::start_disruption() {
  if (!std::exchange(times_disruption_, false)) return;
  if (board_.victim_is_tool) {
    board_.cued = true;
    return run_until({}, [&] { return board_.aimed.load(); });
  }
  const bool kills = plan().disruption == Disruption::kill;
  if (kills) board_.doomed = true;
  signal_self_after(plan().delay, kills ? SIGKILL : SIGSTOP);
}

void Turn::run_until(const Engines& engines, const std::function<bool()>& done) const {
  constexpr uint32_t polls_before_napping = 100;
  constexpr timespec nap{0, 500'000};
  bool is_done = false;
  const auto ask = [&] { return is_done = is_done || done(); };
  for (uint32_t empty_polls = 0; !ask();) {
    if (progress_all(engines)) {
      empty_polls = 0;
    } else if (ask()) {
      return;  // a state may change in a call that delivers nothing
    } else if (plan().sleeps) {
      sleep_on(engines, [&](std::vector<pollfd>& handles) {
        while (ppoll(handles.data(), handles.size(), &nap, nullptr) == 0 && !ask()) continue;
      });
    } else if (++empty_polls > polls_before_napping) {
      nanosleep(&nap, nullptr);
    }
  }
}

void Turn::post(Slip slip, const std::string& bytes) const {
  Board::Place::Paper& paper = own_.slips[static_cast<size_t>(slip)];
  ASSERT_LE(bytes.size(), paper.bytes.size());
  paper.size = bytes.copy(paper.bytes.data(), bytes.size());
}

bool Turn::await_server() const {
  run_until({}, [&] { return peer_.serving || peer_has_gone(); });
  return peer_.serving;
}

std::optional<std::string> Turn::fetch(Slip slip) const {
  const Board::Place::Paper& paper = peer_.slips[static_cast<size_t>(slip)];
  run_until({}, [&] { return paper.size != 0 || peer_has_gone(); });
  if (paper.size == 0) return std::nullopt;
  return std::string(paper.bytes.data(), paper.size);
}

void Turn::acknowledge(size_t message, Lane lane) const {
  own_.acknowledged[static_cast<size_t>(lane)] |= 1U << message;
}

size_t Turn::acknowledged_to_peer(Lane lane) const {
  return std::bit_width(peer_.acknowledged[static_cast<size_t>(lane)].load());
}

bool Turn::quits(size_t done) const {
  return plan().quitter == seat_ && (done >= plan().quits_after || board_.paused);
}

void Turn::lose_peer(const std::string& how) const {
  if (board_.doomed || peer_.stage >= Stage::disconnect) return;
  ADD_FAILURE() << "a living peer was taken for dead: " << how;
}

void act(const std::function<std::unique_ptr<Actor>()>& make) {
  std::unique_ptr<Actor> actor;
  while (const std::optional<Order> order = await_order(actor ? actor->engines() : Engines{})) {
    const Seat seat = order == Order::be_victim ? Seat::victim : Seat::survivor;
    Turn turn(seat);
    if (!actor) {
      if (seat == Seat::victim ? turn.plan().victim_is_confined : order != Order::survive) {
        refuse_cross_memory_calls();
      }
      all_noise();  // or most disruptions of its stage would land in the making of it
    }
    turn.enter(Stage::start);
    if (!actor) actor = make();
    actor->meet(turn);
    turn.enter(Stage::exit);
    if (seat == Seat::victim) {
      actor.reset();
      for (uint32_t step = 0; step < turn.plan().step; ++step) turn.step();
      return;
    }
    Board::get().at(seat).finished = true;
  }
}

}  // namespace softdpu::test::soak
