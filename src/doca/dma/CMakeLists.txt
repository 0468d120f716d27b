softdpu_layer(doca_dma)
