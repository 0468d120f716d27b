softdpu_doca_library(rdma HEADERS doca_rdma.h doca_rdma_bridge.h)
