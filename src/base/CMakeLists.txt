softdpu_layer(base)
