softdpu_layer(fabric)
