softdpu_layer(doca_comch)
