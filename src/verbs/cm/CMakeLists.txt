softdpu_layer(verbs_cm)
