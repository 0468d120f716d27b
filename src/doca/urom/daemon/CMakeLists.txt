softdpu_layer(doca_urom_daemon PkgConfig::elfutils)
