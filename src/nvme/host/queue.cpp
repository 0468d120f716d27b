// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/queue.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <stdexcept>

#include "nvme/host/waiter.hpp"

namespace softdpu::nvmf::host {
namespace {

// A send's completion only frees its place in the queue, so few sends ask for one.
constexpr uint32_t signal_interval = 16;
constexpr size_t cache_line = 64;

uint32_t send_queue_size(const Queue::Shape& shape) { return shape.depth + 2 * signal_interval; }

std::string why_not_connected(const CmEvent& event) {
  constexpr int refused_by_program = 28;
  switch (event.type) {
    case RDMA_CM_EVENT_ADDR_ERROR:
    case RDMA_CM_EVENT_ROUTE_ERROR: return "no RDMA device reaches that address";
    case RDMA_CM_EVENT_UNREACHABLE: return "nothing answers there";
    case RDMA_CM_EVENT_REJECTED: {
      if (event.status != refused_by_program) {
        return "nothing listens there; `softdpu nvmf serve` starts a target";
      }
      const Refusal reason = load<QueueRejection>(event.private_data).reason;
      return "the connection was refused" + (reason == Refusal{} ? "" : ": " + describe(reason));
    }
    default: return fmt::format("connecting ended with {}", rdma_event_str(event.type));
  }
}

}  // namespace

Queue::Queue(const Address& target, const Shape& shape, Clock::duration timeout)
    : target_(target.text()),
      shape_(shape),
      timeout_(timeout),
      stride_((sizeof(Command) + shape.buffer_size + cache_line - 1) / cache_line * cache_line),
      id_(resolve(target)),
      endpoint_(*id_, {.sends = send_queue_size(shape),
                       .receives = shape.depth,
                       .memory = (stride_ + sizeof(Completion)) * shape.depth,
                       .access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
                                 IBV_ACCESS_REMOTE_WRITE}),
      sends_(shape.depth),
      receives_(shape.depth),
      send_room_(send_queue_size(shape)),
      in_flight_(shape.depth) {
  queued_sends_.reserve(shape.depth);
  for (Slot slot = 0; slot < shape.depth; ++slot) queue_receive(slot);
  flush();
  connect();
}

Queue::~Queue() { rdma_disconnect(id_.get()); }

CmId Queue::resolve(Address target) {
  CmId id = channel_.create_id();
  const int limit = milliseconds_until(Clock::now() + timeout_);
  if (rdma_resolve_addr(id.get(), nullptr, target.get(), limit) != 0) {
    throw_system_error("reach " + target_ + " by RDMA");
  }
  await(RDMA_CM_EVENT_ADDR_RESOLVED);
  if (rdma_resolve_route(id.get(), limit) != 0) throw_system_error("find a route to " + target_);
  await(RDMA_CM_EVENT_ROUTE_RESOLVED);
  return id;
}

void Queue::connect() {
  const QueueRequest request{.queue_id = shape_.id,
                             .receive_size = static_cast<uint16_t>(shape_.last_entry + 1),
                             .last_entry = shape_.last_entry};
  rdma_conn_param params{.private_data = &request,
                         .private_data_len = sizeof request,
                         .responder_resources = RDMA_MAX_RESP_RES,
                         .flow_control = 1,
                         .retry_count = 7,
                         .rnr_retry_count = 7};
  if (rdma_connect(id_.get(), &params) != 0) throw_system_error("connect to " + target_);
  await(RDMA_CM_EVENT_ESTABLISHED);
}

void Queue::await(rdma_cm_event_type wanted) {
  const Clock::time_point deadline = Clock::now() + timeout_;
  for (;;) {
    if (std::optional<CmEvent> event = channel_.next_event()) {
      if (event->type != wanted) fail(why_not_connected(*event));
      return;
    }
    if (Clock::now() >= deadline) fail_for_silence();
    pollfd events{channel_.fd(), POLLIN};
    ::poll(&events, 1, milliseconds_until(deadline));
  }
}

Sgl Queue::keyed_sgl(Slot slot, uint32_t length) const {
  return Sgl::of_memory(reinterpret_cast<uintptr_t>(buffer(slot).data()), length,
                        endpoint_.remote_key());
}

void Queue::submit(Slot slot, Command command, uint32_t length) {
  const bool in_capsule = command.direction() == NVME_DATA_TFR_HOST_TO_CTRL && length > 0 &&
                          length <= shape_.in_capsule_limit;
  command.sgl = in_capsule ? Sgl::of_capsule(length) : keyed_sgl(slot, length);
  submit_capsule(slot, command, sizeof command + (in_capsule ? length : 0));
}

void Queue::submit_capsule(Slot slot, Command command, uint32_t size) {
  command.id = slot;
  std::memcpy(capsule(slot), &command, sizeof command);
  queued_sends_.push_back(endpoint_.sge(capsule(slot), size));
  in_flight_[slot] = true;
}

void Queue::queue_receive(uint64_t index) {
  receives_[queued_receives_.size()].wr_id = index;
  queued_receives_.push_back(endpoint_.sge(response(index), sizeof(Completion)));
}

void Queue::flush() {
  if (const size_t count = queued_receives_.size()) {
    for (size_t i = 0; i < count; ++i) {
      receives_[i].next = i + 1 < count ? &receives_[i + 1] : nullptr;
      receives_[i].sg_list = &queued_receives_[i];
      receives_[i].num_sge = 1;
    }
    endpoint_.post(receives_.front());
    queued_receives_.clear();
  }
  if (const size_t count = std::min<size_t>(queued_sends_.size(), send_room_)) {
    for (size_t i = 0; i < count; ++i) {
      unsignalled_ = (unsignalled_ + 1) % signal_interval;
      sends_[i].next = i + 1 < count ? &sends_[i + 1] : nullptr;
      sends_[i].sg_list = &queued_sends_[i];
      sends_[i].num_sge = 1;
      sends_[i].opcode = IBV_WR_SEND;
      sends_[i].send_flags = unsignalled_ == 0 ? IBV_SEND_SIGNALED : 0;
    }
    endpoint_.post(sends_.front());
    send_room_ -= count;
    queued_sends_.erase(queued_sends_.begin(), queued_sends_.begin() + count);
  }
}

std::span<const Completion> Queue::poll() {
  flush();
  std::array<ibv_wc, batch> room;
  size_t count = 0;
  // Completions of sends may hide a response, or let more sends go. Neither may look like idleness.
  for (bool again = true; again;) {
    const std::span<const ibv_wc> finished = endpoint_.poll(room);
    for (const ibv_wc& work : finished) {
      if (work.status != IBV_WC_SUCCESS) {
        fail(fmt::format("the connection broke: {}", ibv_wc_status_str(work.status)));
      }
      if (work.opcode == IBV_WC_SEND) {
        send_room_ += signal_interval;
      } else {
        responses_[count++] = take_response(work);
      }
    }
    again = count == 0 && !finished.empty();
    if (again) flush();
  }
  return {responses_.data(), count};
}

Completion Queue::take_response(const ibv_wc& received) {
  if (received.byte_len != sizeof(Completion)) {
    fail(fmt::format("it sent a response of {} bytes", received.byte_len));
  }
  const auto completion = load<Completion>({response(received.wr_id), sizeof(Completion)});
  if (completion.command_id >= shape_.depth || !in_flight_[completion.command_id]) {
    fail(fmt::format("it answered command {}, which is not in flight", completion.command_id));
  }
  in_flight_[completion.command_id] = false;
  queue_receive(received.wr_id);
  return completion;
}

std::span<const Completion> Queue::wait() {
  for (Waiter waiter({this});; waiter.idle(Clock::now())) {
    if (const auto responses = poll(); !responses.empty()) return responses;
  }
}

Completion Queue::execute(const Command& command, uint32_t length) {
  submit(0, command, length);
  return wait().front();
}

void Queue::fail(const std::string& what) const {
  throw std::runtime_error(fmt::format("target {}: {}", target_, what));
}

void Queue::fail_for_silence() const {
  fail(fmt::format("no answer for {:g} s (--timeout)",
                   std::chrono::duration<double>(timeout_).count()));
}

}  // namespace softdpu::nvmf::host
