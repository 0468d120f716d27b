softdpu_layer(doca_urom_worker ${CMAKE_DL_LIBS})
