softdpu_layer(verbs)
softdpu_add_subdirectories()
