// SPDX-License-Identifier: Apache-2.0
#include "tunnel/tunnel.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "base/check/report.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/routes.hpp"
#include "fabric/process/stats.hpp"
#include "verbs/network/dial.hpp"

namespace softdpu::tunnel {
namespace {

// For this long after the last work the main thread polls, which is cheaper than being woken.
constexpr std::chrono::microseconds linger(500);
// For this long after sending it keeps its core, as the next work is likely to be the answer.
constexpr std::chrono::microseconds answer_time(20);

}  // namespace

void announce(const std::string& text) {
  std::printf("%s\n", text.c_str());
  std::fflush(stdout);
}

Tunnel::Tunnel() {
  join(poll_set_);
  fabric::LocalProcess::get().directory().beat();
  listen_for<verbs::device::protocol::PrivateData>(Frame::Kind::call_queue_pair,
                                                   verbs::device::protocol::port);
  listen_for<verbs::rdmacm::Request>(Frame::Kind::call_listener, verbs::network::cm_port);
  multicast_->listen();
  listeners_.push_back(fabric::Listener::open(std::string(fabric::news_port),
                                              [this](auto, auto) { ask_for_attention(); }));
  const auto own = static_cast<uint32_t>(fabric::self().number);
  listeners_.push_back(fabric::Listener::publish(fmt::format("{}{}", fabric::tunnel_prefix, own),
                                                 [](auto, auto) {}));
}

template <class PrivateData>
void Tunnel::listen_for(Frame::Kind call, std::string_view port) {
  const auto accept = [this, call](std::unique_ptr<fabric::Channel> channel, ConstBytes bytes) {
    const NodeNumber node = payload_as<PrivateData>(bytes).to_node;
    const Lock lock(mutex_);
    calls_.push_back({call, node, std::move(channel), {bytes.begin(), bytes.end()}});
    ask_for_attention();
  };
  listeners_.push_back(fabric::Listener::open(std::string(port), accept));
}

void Tunnel::ask_for_attention() {
  needs_attention_.store(true);
  wakeup_.raise();
}

void Tunnel::add(Meeting meeting) {
  const Lock lock(mutex_);
  meetings_.push_back(std::move(meeting));
  ask_for_attention();
}

bool Tunnel::has_links() const {
  const Lock lock(mutex_);
  return !links_.empty() || !meetings_.empty();
}

bool Tunnel::progress() {
  bool worked = false;
  for (Link& link : links_) {
    worked |= link.progress();
    if (link.take_news()) ask_for_attention();
  }
  // That may also have undone the arming that the main thread sleeps on.
  if (worked && fabric::on_service_thread()) wakeup_.raise();
  return worked;
}

bool Tunnel::describe(fabric::StatsEntry& entry) {
  entry.name = "tunnel";
  entry.peer = {};
  return true;
}

bool Tunnel::step() {
  if (poll_set_->poll()) return true;
  const Lock lock(mutex_);
  return progress();
}

bool Tunnel::is_awaiting_far_side() {
  const Lock lock(mutex_);
  return std::ranges::all_of(links_, &Link::has_spoken_last);
}

void Tunnel::serve(std::span<pollfd> own) {
  if (Clock::now() >= next_tick_) tick();
  for (Clock::time_point last_work = Clock::now(), now = last_work; now - last_work < linger;
       now = Clock::now()) {
    if (needs_attention_.exchange(false)) attend();
    if (step()) last_work = now;
    if (now >= next_tick_) break;
    if (now - last_work < answer_time && is_awaiting_far_side()) continue;
    sched_yield();  // the programs may be waiting for this core
  }
  sleep(own);
}

void Tunnel::sleep(std::span<pollfd> own) {
  using std::chrono::milliseconds;
  auto limit =
      std::max(std::chrono::ceil<milliseconds>(next_tick_ - Clock::now()), milliseconds(0));
  std::vector<pollfd> all(own.begin(), own.end());
  all.push_back({wakeup_.get(), POLLIN, 0});
  wakeup_.clear();
  if (limit.count() != 0) {
    poll_set_->rest();
    const Lock lock(mutex_);
    if (progress()) limit = {};
    for (const Link& link : links_) {
      all.push_back({link.arm(), POLLIN, 0});
      if (all.back().fd < 0) limit = {};
    }
  }
  poll(all.data(), all.size(), needs_attention_.load() ? 0 : static_cast<int>(limit.count()));
  poll_set_->resume();
  std::copy_n(all.begin(), own.size(), own.begin());
}

void Tunnel::tick() {
  next_tick_ = Clock::now() + Link::tick_interval;
  fabric::LocalProcess::get().directory().beat();
  const Lock lock(mutex_);
  for (Link& link : links_) link.tick();
  needs_attention_.store(true);  // a node says nothing when it leaves
}

void Tunnel::attend() {
  drop_ended_links();
  admit_meetings();
  update_routes();
  place_calls();
}

void Tunnel::admit_meetings() {
  std::vector<std::string> admitted;
  {
    const Lock lock(mutex_);
    for (; !meetings_.empty(); meetings_.pop_front()) {
      Link& link = links_.emplace_back(*this, std::move(meetings_.front()));
      routes_[&link];
      admitted.push_back(link.far_address());
    }
  }
  if (admitted.empty()) return;
  update_routes();  // so that whoever waits for the line can use the link
  for (const std::string& address : admitted) announce("connected to " + address);
}

void Tunnel::drop_ended_links() {
  for (auto entry = routes_.begin(); entry != routes_.end();) {
    Lock lock(mutex_);
    Link* const link = entry->first;
    if (!link->end()) {
      ++entry;
      continue;
    }
    const std::string text =
        fmt::format("the link to {} has ended: {}", link->far_address(), link->end()->cause);
    const bool is_orderly = link->end()->is_orderly;
    links_.remove_if([link](const Link& each) { return &each == link; });
    lock.unlock();
    entry = routes_.erase(entry);
    fabric::tell_tunnels_of_news();
    has_lost_a_link_ |= !is_orderly;
    is_orderly ? announce(text) : print_note(text);
  }
}

void Tunnel::update_routes() {
  Adverts ours = own_adverts();
  bool has_changed = false;
  for (auto& [link, routes] : routes_) {
    Lock lock(mutex_);
    const Adverts theirs = link->far_adverts();
    lock.unlock();
    const LinkRoutes::Change change = routes.update(ours, theirs);
    for (const uint32_t node : change.new_clashes) {
      print_note(fmt::format(
          "both sides of the link to {} have node {}, so the link does not serve that node",
          link->far_address(), node));
    }
    if (change.is_published) ours = own_adverts();
    has_changed |= change.is_published;
  }
  if (has_changed) fabric::tell_tunnels_of_news();
  const Lock lock(mutex_);
  for (Link& link : links_) link.advertise(ours);
}

void Tunnel::place_calls() {
  const Lock lock(mutex_);
  for (Call& call : std::exchange(calls_, {})) {
    Link* best = nullptr;
    uint32_t shortest = UINT32_MAX;
    for (Link& link : links_) {
      const std::optional<uint32_t> distance = routes_.at(&link).distance(call.node);
      if (!distance || *distance > shortest) continue;  // of equals, the newest
      shortest = *distance;
      best = &link;
    }
    if (best) {
      best->relay().carry(call.kind, std::move(call.channel), call.private_data);
    } else if (!links_.empty() && Clock::now() < call.came_at + fabric::route_patience) {
      // The caller saw the route of the node's last process. News of its next may be on the way.
      calls_.push_back(std::move(call));
    }
  }
}

void Tunnel::close() {
  for (const auto give_up = Clock::now() + std::chrono::seconds(1);
       has_links() && Clock::now() < give_up; serve({})) {
    const Lock lock(mutex_);
    for (Link& link : links_) link.say_goodbye();
  }
}

}  // namespace softdpu::tunnel
