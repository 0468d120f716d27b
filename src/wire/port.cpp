// SPDX-License-Identifier: Apache-2.0
#include "wire/port.hpp"

#include <pthread.h>
#include <unistd.h>

#include "base/inject/faults.hpp"
#include "base/util/immortal.hpp"
#include "fabric/process/stats.hpp"
#include "wire/receive_queue.hpp"
#include "wire/rules.hpp"

namespace softdpu::wire {
namespace {

struct OpenPorts {
  Mutex mutex;  // held while a port is made or destroyed; before the hub's
  std::map<std::tuple<const Hub*, uint16_t, Role>, std::pair<std::unique_ptr<Port>, size_t>>
      with_users;
};

OpenPorts& open_ports() {
  static Immortal<OpenPorts> open;
  // The mutex's holder, if any, does not come along.
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&open->mutex); });
  return *open;
}

}  // namespace

std::shared_ptr<Port> Port::of(const DeviceInfo& function, Role role) {
  OpenPorts& open = open_ports();
  const std::tuple key(&Hub::get(), function.id, role);
  const Lock lock(open.mutex);
  auto& [port, users] = open.with_users[key];
  if (!port) port = std::make_unique<Port>(function, role);
  ++users;
  return {port.get(), [key, &open](const Port*) {
            const Lock releasing(open.mutex);
            if (--open.with_users[key].second == 0) open.with_users.erase(key);
          }};
}

std::shared_ptr<Port> Port::with_dpdk_id(uint16_t id) {
  Hub& hub = Hub::get();
  const DeviceInfo* function = nullptr;
  Role role{};
  {
    const Lock lock(open_ports().mutex);
    const Lock reading(hub.mutex());
    for (const auto& [key, open] : open_ports().with_users) {
      if (std::get<const Hub*>(key) != &hub || !open.first || open.first->dpdk_id != id) continue;
      function = &open.first->function();
      role = open.first->role();
    }
  }
  return function ? of(*function, role) : nullptr;
}

Port::Port(const DeviceInfo& function, Role role)
    : function_(function),
      role_(role),
      has_faults_(faults::has_rule_for(FaultRule::Subject::frame)) {
  counters_.pid = getpid();
  std::string_view(program_invocation_short_name)
      .copy(counters_.program.data(), counters_.program.size() - 1);
  plug_.emplace(
      End{name(), settings().node}, role,
      [this](Kind kind, Octets bytes, Plug::Link& link) { take(kind, bytes, link); },
      [this] { run_burst(); });
  const Lock lock(hub_.mutex());
  hub_.add(*this);
}

Port::~Port() {
  const Lock lock(hub_.mutex());
  hub_.remove(*this);
  kernel_ = nullptr;
}

void Port::claim(ProgramState state, bool only_if_free) {
  const Lock claiming(claim_mutex_);
  if (state == claimed_ || (only_if_free && claimed_ != ProgramState::opened)) return;
  std::unique_ptr<fabric::Listener> reserved;
  if (state < ProgramState::opened && !(reserved = plug_->reserve(state)))
    throw Failure(misuse(rules::port_is_free, "another program is {} on {} {}",
                         state_names[static_cast<size_t>(state)],
                         role_ == Role::device ? "the port of" : "the representor of", name()));
  claimed_ = state;
  claim_.swap(reserved);  // the old state is given up last
  const Lock lock(hub_.mutex());
  set_state(state);
}

void Port::open_kernel_end() {
  const Lock claiming(claim_mutex_);
  if (kernel_plug_) return;
  kernel_plug_ = std::make_unique<Plug>(
      End{name() + std::string(kernel_suffixes[static_cast<size_t>(role_)]), settings().node},
      Role::device,
      [this](Kind kind, Octets bytes, Plug::Link& link) { take_from_kernel(kind, bytes, link); });
  const Lock lock(hub_.mutex());
  kernel_ = kernel_plug_.get();
  set_state(counters_.state);
}

void Port::set_ready() {
  plug_->set_ready();
  if (kernel_) kernel_->set_ready();
}

void Port::set_state(ProgramState state) {
  counters_.state = state;
  plug_->set_state(state);
  if (kernel_) kernel_->set_state(state);
}

void Port::take_from_kernel(Kind kind, Octets bytes, Plug::Link& link) {
  if (kind != Kind::frame && kind != Kind::paced_frame && kind != Kind::traced_frame)
    return take(kind, bytes, link);
  std::string story;
  Journey journey{&packet_, this, kind == Kind::traced_frame ? &story : nullptr};
  if (bytes.size() < shortest_frame || bytes.size() > longest_frame) {
    journey.drop(bytes.size() < shortest_frame ? Drop::too_short : Drop::too_long);
  } else {
    packet_.load(bytes);
    steering ? steering->egress(journey, std::nullopt) : emit(journey);
  }
  if (journey.story) Plug::answer(link, story);
}

void Port::give_to_kernel(Journey& journey, Drop otherwise) {
  if (!kernel_ || !kernel_->is_heard()) return journey.drop(otherwise);
  journey.tell("given to the kernel of {}", name());
  if (!journey.story && kernel_->send(Kind::frame, journey.packet->frame()) != Plug::Sent::yes)
    journey.drop(Drop::slow_reader);
}

void Port::take(Kind kind, Octets bytes, Plug::Link& link) {
  if (kind == Kind::frame || kind == Kind::paced_frame) [[likely]] {
    ++counters_.received;
    counters_.received_bytes += bytes.size();
    const bool is_paced = kind == Kind::paced_frame;
    return has_faults_ ? arrive_with_faults(bytes, is_paced) : arrive(bytes, is_paced, nullptr);
  }
  run_burst();
  if (kind == Kind::traced_frame) {
    std::string story;
    arrive(bytes, false, &story);
    run_burst();
    Plug::answer(link, story);
  } else if (kind == Kind::counters_question) {
    Plug::answer(link, {reinterpret_cast<const char*>(&counters_), sizeof counters_});
  } else if (kind == Kind::pipes_question) {
    Plug::answer(link, steering ? steering->describe(std::string(bytes.begin(), bytes.end())) : "");
  }
}

void Port::arrive(Octets frame, bool is_paced, std::string* story) {
  std::unique_ptr<Packet>& packet = burst_packets_[burst_length_];
  if (!packet) packet = std::make_unique<Packet>();
  const Journey& journey = burst_[burst_length_] = {packet.get(), this, story, is_paced};
  if (frame.size() < shortest_frame) return journey.drop(Drop::too_short);
  if (frame.size() > longest_frame) return journey.drop(Drop::too_long);
  packet->load(frame);
  if (++burst_length_ == burst_size) run_burst();
}

void Port::run_burst() {
  if (burst_length_ != 0) ingress(std::span(burst_).first(std::exchange(burst_length_, 0)));
}

void Port::arrive_with_faults(Octets frame, bool is_paced) {
  const FaultEffect effect = faults::inject(FaultRule::Subject::frame, name().c_str());
  if (effect.disconnect) return Journey{&packet_, this}.drop(Drop::fault);
  std::vector<uint8_t> changed(frame.begin(), frame.end());
  if (effect.corrupt_at && *effect.corrupt_at < changed.size()) changed[*effect.corrupt_at] ^= 0xff;
  if (effect.delay.count() == 0) return arrive(changed, is_paced, nullptr);
  constexpr size_t most_delayed = 65536;
  if (delayed_.size() == most_delayed) return Journey{&packet_, this}.drop(Drop::fault);
  hub_.wake_at(
      delayed_.emplace(Clock::now() + effect.delay, Delayed{std::move(changed), is_paced})->first);
}

bool Port::progress() {
  bool has_worked = false;
  for (; !delayed_.empty() && delayed_.begin()->first <= hub_.now(); has_worked = true) {
    const Delayed due = std::move(delayed_.extract(delayed_.begin()).mapped());
    arrive(due.frame, due.is_paced, nullptr);
  }
  run_burst();
  return has_worked;
}

void Port::ingress(std::span<Journey> journeys) {
  if (steering) return steering->ingress(journeys);
  for (Journey& journey : journeys)
    plain_rss ? spread(journey, *plain_rss) : journey.drop(Drop::no_root);
}

void Port::transmit(std::optional<uint32_t> metadata) {
  Journey journey{&packet_, this};
  if (packet_.size() < shortest_frame) return journey.drop(Drop::too_short);
  if (metadata) packet_.set_meta(0, *metadata);
  steering ? steering->egress(journey, metadata) : emit(journey);
}

void Port::emit(Journey& journey) {
  const Octets frame = journey.packet->frame();
  if (loops_back && std::ranges::equal(frame.first(6), function_.mac())) {
    journey.tell("looped back into {}", name());
    constexpr unsigned most_steps = 256;
    return ++journey.steps > most_steps ? journey.drop(Drop::loop) : ingress({&journey, 1});
  }
  journey.tell("sent to {}, {} bytes", name(), frame.size());
  if (journey.story) return;
  ++counters_.sent;
  counters_.sent_bytes += frame.size();
  const Plug::Sent sent = plug_->send(Kind::frame, frame);
  if (sent != Plug::Sent::yes)
    Journey{journey.packet, this}.drop(sent == Plug::Sent::lost ? Drop::slow_reader
                                                                : Drop::nobody_attached);
}

void Port::spread(Journey& journey, const Rss& rss) {
  journey.packet->parse();
  const uint32_t hash = rss.hash_of(*journey.packet);
  const uint16_t id = rss.queues[hash % rss.queues.size()];
  journey.tell("RSS hash {:#010x}: queue {} of {}", hash, id, name());
  const auto queue = receive_queues.find(id);
  if (queue == receive_queues.end()) return journey.drop(Drop::no_queue);
  if (!journey.story) queue->second->put(journey, hash);
}

void Port::add_to_stats(fabric::StatsEntry& entry) const {
  const std::string drops = counters_.drops_as_text();
  entry.name = fmt::format("{} {}{}", entry.name.view(), name(),
                           drops.empty() ? "" : " (dropped: " + drops + ')');
}

}  // namespace softdpu::wire
