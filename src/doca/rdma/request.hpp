// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <cstdint>

#include "base/api/status.hpp"
#include "base/util/list.hpp"

namespace softdpu::core {
struct Memory;
}

namespace softdpu::rdma {

class Connection;

/// What one operation does, whichever data path asked for it.
struct Operation {
  /// What the remote mmap's import already says against it. The peer's device has the last word.
  enum class Doubt : uint8_t { none, out_of_range, not_permitted };

  /// When a success must ask the device for a completion entry.
  enum class Report : uint8_t { always, if_last_of_post, never };

  /// What the device is given. A receive uses only its list.
  ibv_send_wr work{};
  uint32_t length = 0;  // of the list
  bool is_receive = false;
  Doubt doubt = Doubt::none;
  Report report = Report::always;

  /// Starts afresh, with no list and no remote side.
  void begin(ibv_wr_opcode opcode) {
    work.opcode = opcode;
    work.num_sge = 0;
    work.send_flags = length = 0;
    work.wr.rdma = {};
    doubt = Doubt::none;
  }
  bool is_atomic() const {
    return work.opcode == IBV_WR_ATOMIC_CMP_AND_SWP || work.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
  }
  uint64_t remote_address() const {
    return is_atomic() ? work.wr.atomic.remote_addr : work.wr.rdma.remote_addr;
  }
  uint32_t rkey() const { return is_atomic() ? work.wr.atomic.rkey : work.wr.rdma.rkey; }

  /// The doca_access_flag that the peer must have granted; 0 for a send.
  uint32_t permission_needed() const;

  /// These set the remote side, once the opcode and `length` are known.
  void set_remote(uint64_t address, uint32_t key);
  void set_remote(const core::Memory& memory, uint64_t address, uint32_t key);
};

/// An operation on its way through a Transport, which keeps it until it tells its Sink.
struct Request : Operation, Linked {
  Request() { work.wr_id = receive_work.wr_id = address_of(this); }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  ibv_recv_wr receive_work{};
  Connection* connection = nullptr;              // a receive has none
  CodeAddress submitted_at = CodeAddress::none;  // a task's
};

/// The requests of one queue of the device, oldest first: those that it has, then those that wait.
struct RequestQueue {
  void add(Request& request) {
    all.push_back(request);
    if (!unposted) unposted = &request;
  }
  /// Null if none waits.
  Request* take_unposted() {
    Request* taken = unposted;
    if (!taken) return nullptr;
    unposted = all.after(*taken);
    all.remove(*taken);
    return taken;
  }

  List<Request> all;
  Request* unposted = nullptr;  // the first that waits
  uint32_t posted = 0;
};

/// "a write of 8 bytes at 0x1000", for messages.
std::string describe_operation(const Operation& operation);

/// Puts a failed completion in the program's terms. `connection` may be null for a receive.
[[gnu::cold, gnu::noinline]] Status explain_failure(const Operation& operation,
                                                    const Connection* connection,
                                                    ibv_wc_status status);

}  // namespace softdpu::rdma
