// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <ucp/api/ucp.h>

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tunnel/frames.hpp"
#include "tunnel/socket.hpp"

namespace softdpu::tunnel {

struct UcxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Carries batches to the far side of one link, in order, by UCX. One thread at a time may use it.
/// Failures throw, with their cause.
class Carrier {
 public:
  /// `any` is what UCX_NET_DEVICES names, or else TCP and all RDMA devices.
  enum class Devices { any, tcp };
  /// Whether this machine has RDMA devices that are worth trying.
  static bool may_use_rdma();
  /// In place of destroying one that has failed to connect over RDMA, which makes UCX 1.13 abort.
  static void abandon(std::unique_ptr<Carrier> carrier);

  /// UCX gets that interface for TCP.
  Carrier(const Socket::Interface& interface, Devices devices);
  ~Carrier();
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;

  bool has_rdma() const { return has_rdma_; }

  /// For the far side's connect().
  std::string address() const;

  /// Sends an empty batch. The link works once both ends are is_connected().
  void connect(const std::string& far_address);
  bool is_connected() const { return received_ != 0 && in_flight_.empty(); }

  /// UCX's TCP transport listens on a port of its own, and asks callers for no key.
  void stop_listening();

  /// Sends what waits, and hands each batch that has come to `take`. False if nothing happened.
  bool progress(const std::function<void(ConstBytes)>& take);

  Outbox outbox;
  /// Then add nothing to the outbox that can wait.
  bool is_congested() const { return in_flight_.size() >= 64; }

  /// A descriptor that becomes readable when progress() has work; -1 if it has already.
  int arm() const;

 private:
  struct Sending {
    uint64_t number;
    std::unique_ptr<Batch> batch;
    ucs_status_ptr_t request = nullptr;
  };

  void send(std::unique_ptr<Batch> batch);
  void retire();
  static ucs_status_t on_batch(void* self, const void* header, size_t header_size, void* data,
                               size_t size, const ucp_am_recv_param_t* param);

  const bool has_rdma_;
  std::unique_ptr<ucp_context, void (*)(ucp_context_h)> context_{nullptr, ucp_cleanup};
  std::deque<Sending> in_flight_;  // outlives the worker
  std::unique_ptr<ucp_worker, void (*)(ucp_worker_h)> worker_{nullptr, ucp_worker_destroy};
  ucp_ep_h endpoint_ = nullptr;
  std::vector<int> listeners_;  // UCX's
  uint64_t sent_ = 0, received_ = 0;

  // For UCX's callbacks, which run inside progress() and must not throw.
  const std::function<void(ConstBytes)>* take_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace softdpu::tunnel
