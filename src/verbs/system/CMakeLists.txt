softdpu_layer(verbs_system ${CMAKE_DL_LIBS})
