// A frame's way through the pipes.

#include <arpa/inet.h>

#include "base/check/report.hpp"
#include "doca/flow/pipes/port.hpp"
#include "doca/flow/pipes/show.hpp"

namespace softdpu::flow {
namespace {

using wire::Drop;
using wire::Journey;

/// Of one frame and all its copies. A trace of a loop need not be as long.
constexpr unsigned most_steps = 4096, most_traced_steps = 300, deepest_nesting = 16;

Forward into(Pipe& pipe) {
  return {.to = Forward::To::pipe,
          .spread = static_cast<Spread>(std::countr_zero(pipe.shape.spreads)),
          .pipe = pipe};
}

}  // namespace

void Port::ingress(Journey& journey) {
  if (!is_connected || !manager.is_connected) return journey.drop(Drop::unconnected);
  wire::Facts& facts = journey.packet->facts();
  facts.port_id = htons(id);
  facts.random = static_cast<uint16_t>(random());
  if (Pipe* const first = manager.root(false)) return walk(journey, *first, into(*first), 0);
  journey.tell("port {} has no root pipe", manager.id);
  manager.default_miss == DefaultMiss::rss ? manager.miss_by_default(journey, false)
                                           : journey.drop(Drop::no_root);
}

void Port::egress(Journey& journey, std::optional<uint32_t> destination) {
  wire::Facts& facts = journey.packet->facts();
  facts.port_id = htons(id);
  facts.random = static_cast<uint16_t>(random());
  if (pipeline.is_switch && !pipeline.is_expert && destination)
    return leave_by(journey, *destination, true, 0);
  send_out(journey, 0);
}

void Port::send_out(Journey& journey, unsigned depth) {
  Pipe* const first = root(true);
  first ? walk(journey, *first, into(*first), depth + 1) : wire->emit(journey);
}

void Port::leave_by(Journey& journey, uint32_t port_id, bool is_egress, unsigned depth) {
  Port* const target = pipeline.port(port_id);
  if (!target) return journey.drop(Drop::no_port);
  if (pipeline.is_switch || (is_egress && target == this)) return target->wire->emit(journey);
  target->send_out(journey, depth);
}

void Port::miss_by_default(Journey& journey, bool is_egress) {
  if (is_egress) return wire->emit(journey);
  const std::optional<wire::Rss>& queues = default_rss ? default_rss : wire->plain_rss;
  default_miss == DefaultMiss::rss&& queues ? wire->spread(journey, *queues)
                                            : journey.drop(Drop::miss);
}

std::optional<Forward> Port::apply(Journey& journey, Entry& entry) {
  const Behaviour& behaviour = entry.behaviour;
  const Clock::time_point now = wire::Hub::get().now();
  if (journey.story) [[unlikely]] {
    journey.tell("{}: entry {} matches", entry.group.pipe.title(), match_text(entry));
  } else if (behaviour.program->aging_seconds != 0) {
    entry.last_hit = tenths_of(now);
  }
  entry.tally.count(journey);
  const Fate fate = behaviour.program->run(journey, behaviour.values.data(), now);
  if (fate) journey.drop(*fate);
  return fate ? std::nullopt : std::optional(behaviour.forward);
}

void Port::flood(Journey& journey, Pipe& pipe, unsigned depth) {
  Packet& original = *journey.packet;
  const auto copy = std::make_unique<Packet>();
  journey.packet = copy.get();
  for (uint32_t slot = 0; slot < pipe.shape.capacity && journey.steps <= most_steps; ++slot) {
    original.facts().slot = htonl(slot);
    Entry* const entry = pipe.find(original);
    if (!entry) continue;
    copy->copy(original);
    if (const std::optional<Forward> next = apply(journey, *entry))
      walk(journey, pipe, *next, depth + 1);
  }
  journey.packet = &original;
}

/// `from` is the pipe whose forward `next` is.
void Port::walk(Journey& journey, Pipe& from, Forward next, unsigned depth) {
  Pipe* pipe = &from;
  while (next.to == Forward::To::pipe) {
    pipe = next.pipe.get();
    if (!pipe) return journey.drop(Drop::pipe_gone);
    if (++journey.steps > (journey.story ? most_traced_steps : most_steps) ||
        depth > deepest_nesting) [[unlikely]] {
      if (!journey.story && !std::exchange(pipe->port.has_looped_, true))
        report_at(pipe->origin(), "the Flow pipeline",
                  misuse(rules::flow_pipes_end, "a frame keeps coming back to {}, and is dropped",
                         pipe->title()));
      return journey.drop(Drop::loop);
    }
    Packet& packet = *journey.packet;
    pipe->prepare(packet);
    pipe->seen.count(journey);
    if (pipe->shape.type == Pipe::Type::hash) {
      if (next.spread == Spread::flooding && pipe->size() != 0) return flood(journey, *pipe, depth);
      next.number = pipe->pick_slot(journey, next.spread);
    }
    packet.facts().slot = htonl(next.number);
    if (Entry* const entry = pipe->find(packet)) {
      const std::optional<Forward> forward = apply(journey, *entry);
      if (!forward) return;
      next = *forward;
      continue;
    }
    if (journey.story) [[unlikely]]
      journey.tell("{}: miss, as {}", pipe->title(), explain_miss(*pipe, packet));
    pipe->missed.count(journey);
    next = pipe->miss;
    if (next.to == Forward::To::nowhere)
      return pipe->port.miss_by_default(journey, pipe->shape.is_egress);
    if (next.to == Forward::To::drop) return journey.drop(Drop::miss);
  }
  Port& port = pipe->port;
  switch (next.to) {
    case Forward::To::port:
      return port.leave_by(journey, next.number, pipe->shape.is_egress, depth);
    case Forward::To::rss: return port.wire->spread(journey, port.rss(next.number));
    case Forward::To::kernel: return journey.drop(Drop::kernel);
    case Forward::To::drop: return journey.drop(Drop::forward);
    default:
      return pipe->shape.is_egress ? port.wire->emit(journey) : journey.drop(Drop::no_forward);
  }
}

}  // namespace softdpu::flow
