# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(rdma HEADERS doca_rdma.h doca_rdma_bridge.h)
