softdpu_layer(sta)
