// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rdma/rdma_cma.h>

#include <optional>
#include <vector>

#include "nvme/fabrics/capsule.hpp"
#include "nvme/fabrics/system.hpp"

/// The few pieces of verbs and rdma_cm that both ends need. Failures are exceptions.
namespace softdpu::nvmf {

using CmId = Owned<rdma_cm_id, rdma_destroy_id>;

/// A copy of an event that is already acknowledged, so its id can be destroyed at any time.
struct CmEvent {
  rdma_cm_event_type type;
  int status;
  rdma_cm_id* id;
  uint8_t initiator_depth;  ///< how many RDMA reads the peer serves at once
  std::vector<std::byte> private_data;
};

class CmChannel {
 public:
  CmChannel();

  int fd() const { return channel_->fd; }
  CmId create_id() const;
  /// Never blocks.
  std::optional<CmEvent> next_event() const;

 private:
  Owned<rdma_event_channel, rdma_destroy_event_channel> channel_;
};

/// A connection's queue pair, with its completion queue and one block of registered memory.
class Endpoint {
 public:
  struct Shape {
    uint32_t sends, receives;
    size_t memory;
    int access;
  };

  /// `id` must outlive this.
  Endpoint(rdma_cm_id& id, const Shape& shape);

  std::byte* memory() const { return memory_.get(); }
  uint32_t remote_key() const { return region_->rkey; }
  ibv_sge sge(const void* address, uint32_t length) const {
    return {reinterpret_cast<uintptr_t>(address), length, region_->lkey};
  }

  void post(ibv_send_wr& first);
  void post(ibv_recv_wr& first);
  std::span<const ibv_wc> poll(std::span<ibv_wc> room);

  /// Makes fd() readable at the next completion. Poll once more before sleeping.
  void request_notification();
  void clear_notifications();
  int fd() const { return channel_->fd; }

 private:
  Owned<std::byte, std::free> memory_;
  Owned<ibv_pd, ibv_dealloc_pd> domain_;
  Owned<ibv_mr, ibv_dereg_mr> region_;
  Owned<ibv_comp_channel, ibv_destroy_comp_channel> channel_;
  Owned<ibv_cq, ibv_destroy_cq> completions_;
  Owned<rdma_cm_id, rdma_destroy_qp> id_with_queue_pair_;
};

}  // namespace softdpu::nvmf
