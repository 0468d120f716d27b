softdpu_layer(rdma)
