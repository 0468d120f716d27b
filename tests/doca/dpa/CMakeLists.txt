softdpu_add_dpa_app(dpa_test_kernels APP_NAME dpa_test_app SOURCES call_kernels.c thread_kernels.c)
softdpu_add_dpa_app(dpa_test_plain_kernels
  APP_NAME dpa_plain_app SOURCES plain_kernels.c ATTRIBUTES no_features.yaml)
softdpu_test(dpa LIBRARIES dpa_test_kernels dpa_test_plain_kernels CONFINED "DpaExample.*")
add_dependencies(dpa_test dpa_initiator_target)
target_compile_definitions(dpa_test PRIVATE DPA_EXAMPLE="$<TARGET_FILE:dpa_initiator_target>")
