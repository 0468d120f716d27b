// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/request.hpp"

#include "doca/core/memory/registration.hpp"
#include "doca/rdma/connection.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

std::string why_access_was_refused(const Operation& operation, const Connection& connection) {
  const core::Permissions needed{operation.permission_needed()};
  if (connection.peer_permissions && !needed.any_of(*connection.peer_permissions)) {
    return fmt::format("its RDMA context lacks the permission {}", needed.text());
  }
  if (operation.doubt == Operation::Doubt::not_permitted) {
    return fmt::format("its mmap lacks the permission {}", needed.text());
  }
  if (operation.doubt == Operation::Doubt::out_of_range) return "that is outside its mmap";
  if (operation.is_atomic() && operation.remote_address() % sizeof(uint64_t) != 0) {
    return "the address is not a multiple of 8";
  }
  std::string why = "the memory was withdrawn, or was exported by another device or process";
  if (!connection.peer_permissions) {
    why += fmt::format(", or its RDMA context lacks the permission {}", needed.text());
  }
  return why;
}

}  // namespace

std::string describe_operation(const Operation& operation) {
  if (operation.is_receive) return fmt::format("a receive of up to {} bytes", operation.length);
  if (operation.permission_needed() == 0) {
    return fmt::format("a send of {} bytes", operation.length);
  }
  const char* verb = operation.is_atomic()                       ? "an atomic update"
                     : operation.work.opcode == IBV_WR_RDMA_READ ? "a read"
                                                                 : "a write";
  return fmt::format("{} of {} bytes at {:#x}", verb, operation.length, operation.remote_address());
}

uint32_t Operation::permission_needed() const {
  if (is_atomic()) return DOCA_ACCESS_FLAG_RDMA_ATOMIC;
  switch (work.opcode) {
    case IBV_WR_RDMA_READ: return DOCA_ACCESS_FLAG_RDMA_READ;
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM: return DOCA_ACCESS_FLAG_RDMA_WRITE;
    default: return 0;
  }
}

void Operation::set_remote(uint64_t address, uint32_t key) {
  if (is_atomic()) {
    work.wr.atomic.remote_addr = address;
    work.wr.atomic.rkey = key;
  } else {
    work.wr.rdma = {address, key};
  }
}

void Operation::set_remote(const core::Memory& memory, uint64_t address, uint32_t key) {
  set_remote(address, key);
  if (!memory.range.contains(address, length)) doubt = Doubt::out_of_range;
  if (!memory.permissions.any_of(permission_needed())) doubt = Doubt::not_permitted;
}

Status explain_failure(const Operation& operation, const Connection* connection,
                       ibv_wc_status status) {
  const std::string what = describe_operation(operation);
  const std::string where = connection ? connection->describe() : "a closed connection";
  const auto failed = [&](const Rule& rule, std::string_view why) {
    return misuse(rule, "{} failed on {}: {}", what, where, why);
  };
  if (operation.is_receive) {
    return failed(rules::rdma_receive_takes_message,
                  status == IBV_WC_LOC_LEN_ERR ? "the message is longer"
                  : status == IBV_WC_LOC_PROT_ERR
                      ? "its memory is no longer registered, or no longer mapped"
                      : "the device could not place the message");
  }
  switch (status) {
    case IBV_WC_REM_ACCESS_ERR:
    case IBV_WC_REM_INV_REQ_ERR:
    case IBV_WC_REM_OP_ERR:
      if (operation.permission_needed() != 0) {
        return failed(rules::rdma_remote_access,
                      "the peer refused it, as " + why_access_was_refused(operation, *connection))
            .noting(fmt::format("it used key {:#x}, and needs {}", operation.rkey(),
                                core::Permissions{operation.permission_needed()}.text()));
      }
      return failed(rules::rdma_send_is_taken, status == IBV_WC_REM_INV_REQ_ERR
                                                   ? "the peer's receive is too short"
                                                   : "the peer's receive could not take it");
    case IBV_WC_RNR_RETRY_EXC_ERR:
      return failed(rules::rdma_peer_has_receive, "the peer has posted no receive");
    case IBV_WC_RETRY_EXC_ERR:
      return failed(rules::rdma_peer_answers,
                    "the peer does not answer; it has exited, disconnected or never connected");
    case IBV_WC_LOC_PROT_ERR:
      return failed(rules::rdma_local_access,
                    "its local memory is no longer registered, or no longer mapped");
    case IBV_WC_WR_FLUSH_ERR:
      if (connection->peer_left) return failed(rules::rdma_peer_answers, "the peer has left");
      return failed(
          rules::rdma_connection_works,
          "the connection had failed already, as it does when it refuses a peer's access");
    default:
      return failed(rules::rdma_connection_works,
                    fmt::format("the device gave ibv_wc_status {}", static_cast<int>(status)));
  }
}

}  // namespace softdpu::rdma
