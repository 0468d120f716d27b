softdpu_test(flow LIBRARIES softdpu)
target_compile_definitions(flow_test PRIVATE LOAD_BALANCER="$<TARGET_FILE:flow_load_balancer>")
add_dependencies(flow_test softdpu_command flow_load_balancer)
