softdpu_test(verbs_provider LIBRARIES softdpu ${CMAKE_DL_LIBS})
add_dependencies(verbs_provider_test softdpu_verbs_preload)
