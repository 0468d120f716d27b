softdpu_layer(doca_core)
