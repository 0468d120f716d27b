softdpu_layer(doca_log)
