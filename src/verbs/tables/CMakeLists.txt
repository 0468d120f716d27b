softdpu_layer(verbs_tables)
