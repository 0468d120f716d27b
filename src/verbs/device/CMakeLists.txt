softdpu_layer(verbs_device)
