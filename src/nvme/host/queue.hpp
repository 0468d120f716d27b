// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/fabrics/address.hpp"
#include "nvme/fabrics/private_data.hpp"
#include "nvme/fabrics/rdma.hpp"

namespace softdpu::nvmf::host {

/// A place for one command in flight, with its buffer. Its number is the command's id.
using Slot = uint16_t;

/// One NVMe queue, which is one RDMA connection. It belongs to one thread at a time.
/// A broken connection, and a target that breaks the protocol, are exceptions.
class Queue {
 public:
  struct Shape {
    uint16_t id;
    uint16_t last_entry;  ///< the size that the target is told, less one
    uint16_t depth;       ///< the number of slots
    uint32_t buffer_size;
    uint32_t in_capsule_limit;  ///< data up to this size travels with its command
  };

  /// Connects at the RDMA level. The first command must be a Connect.
  Queue(const Address& target, const Shape& shape, Clock::duration timeout);
  ~Queue();

  const Shape& shape() const { return shape_; }
  void set_timeout(Clock::duration timeout) { timeout_ = timeout; }
  std::span<std::byte> buffer(Slot slot) const {
    return {capsule(slot) + sizeof(Command), shape_.buffer_size};
  }
  /// Names the start of a slot's buffer to the target.
  Sgl keyed_sgl(Slot slot, uint32_t length) const;

  /// Queues a command whose data is the first `length` bytes of the slot's buffer.
  /// The next flush() sends it.
  void submit(Slot slot, Command command, uint32_t length);
  /// As submit(), but sends `size` bytes of the command and the buffer, with the SGL as it is.
  void submit_capsule(Slot slot, Command command, uint32_t size);
  /// Sends what is queued.
  void flush();
  /// Flushes, and returns the responses that have come, which are valid until the next call.
  std::span<const Completion> poll();
  /// As poll(), but waits for at least one response.
  std::span<const Completion> wait();
  /// Runs one command in slot 0, with nothing else in flight.
  Completion execute(const Command& command, uint32_t length = 0);

 private:
  friend class Waiter;
  static constexpr uint32_t batch = 32;

  CmId resolve(Address target);
  void connect();
  void await(rdma_cm_event_type wanted);
  std::byte* capsule(Slot slot) const { return endpoint_.memory() + slot * stride_; }
  std::byte* response(uint64_t index) const {
    return capsule(shape_.depth) + index * sizeof(Completion);
  }
  void queue_receive(uint64_t index);
  Completion take_response(const ibv_wc& received);
  [[noreturn]] void fail(const std::string& what) const;
  [[noreturn]] void fail_for_silence() const;

  const std::string target_;
  const Shape shape_;
  Clock::duration timeout_;
  const size_t stride_;
  CmChannel channel_;
  CmId id_;
  Endpoint endpoint_;

  // Work requests that wait for the next flush(), so that one call posts them all.
  std::vector<ibv_sge> queued_sends_, queued_receives_;
  std::vector<ibv_send_wr> sends_;
  std::vector<ibv_recv_wr> receives_;
  uint32_t send_room_, unsignalled_ = 0;

  std::vector<uint8_t> in_flight_;  // by slot
  std::array<Completion, batch> responses_{};
  bool closed_ = false;
};

}  // namespace softdpu::nvmf::host
