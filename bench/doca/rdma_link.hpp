// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>

#include "doca/link.hpp"

namespace softdpu::bench {

using Rdma = Owned<doca_rdma, doca_rdma_destroy>;

/// Adds a connection between this started context and the other process's.
doca_rdma_connection* connect_rdma(Run& run, doca_rdma* rdma);

/// Messages by DOCA RDMA send and receive. Idle connections share their context.
class RdmaLink : public Link {
 public:
  RdmaLink(Run& run, const Device& device, Traffic traffic);
  ~RdmaLink();

 private:
  Rdma rdma_;
};

}  // namespace softdpu::bench
