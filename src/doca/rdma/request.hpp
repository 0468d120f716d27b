#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <span>

#include "base/list.hpp"
#include "base/status.hpp"

namespace softdpu::core {
struct Memory;
}

namespace softdpu::rdma {

class Connection;

/// What one operation does, whichever data path asked for it.
struct Operation {
  /// What the remote mmap's import already says against it. The peer's device has the last word.
  enum class Doubt : uint8_t { none, out_of_range, not_permitted };

  bool is_receive = false;
  Doubt doubt = Doubt::none;
  ibv_wr_opcode opcode = IBV_WR_SEND;
  unsigned flags = IBV_SEND_SIGNALED;
  uint32_t length = 0;  // of the pieces together
  uint32_t immediate = 0;
  uint32_t rkey = 0;
  uint64_t remote_address = 0;
  uint64_t operand = 0;  // what an atomic adds, or compares with
  uint64_t swap = 0;
  std::span<ibv_sge> pieces;

  bool is_atomic() const {
    return opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
  }

  /// The doca_access_flag that the peer must have granted; 0 for a send.
  uint32_t permission_needed() const;

  /// Sets the remote side, once `opcode` and `length` are known.
  void aim(const core::Memory& memory, uint64_t address, uint32_t key);
};

/// An operation on its way through a Transport, which keeps it until it tells its Sink.
struct Request : Operation, Linked {
  Connection* connection = nullptr;              // a receive has none
  CodeAddress submitted_at = CodeAddress::none;  // a task's
};

/// "a write of 8 bytes at 0x1000", for messages.
std::string describe_operation(const Operation& operation);

/// Puts a failed completion in the program's terms. `connection` may be null for a receive.
[[gnu::cold, gnu::noinline]] Status explain_failure(const Operation& operation,
                                                    const Connection* connection,
                                                    ibv_wc_status status);

}  // namespace softdpu::rdma
