softdpu_test(command LIBRARIES softdpu)
add_dependencies(command_test softdpu_command softdpu_verbs_preload doca_caps dpa_initiator_target)
target_compile_definitions(command_test PRIVATE SOFTDPU_SANITIZE="${SOFTDPU_SANITIZE}")
