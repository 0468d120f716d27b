softdpu_layer(wire)
