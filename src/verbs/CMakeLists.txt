softdpu_layer(verbs)
