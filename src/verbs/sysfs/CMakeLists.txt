softdpu_layer(verbs_sysfs)
