# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(dpa_test_kernels APP_NAME dpa_test_app
  SOURCES call_kernels.c thread_kernels.c window_kernels.c)
softdpu_add_dpa_app(dpa_test_plain_kernels
  APP_NAME dpa_plain_app SOURCES plain_kernels.c ATTRIBUTES no_features.yaml)
softdpu_add_dpa_app(dpa_test_faulty_kernels APP_NAME dpa_faulty_app SOURCES faulty_kernels.c)
softdpu_add_dpa_app(dpa_test_checked_kernels
  APP_NAME dpa_checked_app SOURCES faulty_kernels.c OPTIONS --check)

# Builds examples/<name> again, with --check, as <name>_checked.
function(add_checked_example name app)
  set(folder ${PROJECT_SOURCE_DIR}/examples/${name})
  softdpu_add_dpa_app(${name}_checked_kernels
    APP_NAME ${app} SOURCES ${folder}/kernels.c OPTIONS --check)
  add_executable(${name}_checked ${folder}/host.c)
  target_link_libraries(${name}_checked PRIVATE ${name}_checked_kernels)
endfunction()
add_checked_example(dpa_initiator_target initiator_target_app)
add_checked_example(comch_dpa_echo echo_app)

softdpu_test(dpa CONFINED "DpaExample.*:DpaWindow.*" LIBRARIES
  dpa_test_kernels dpa_test_plain_kernels dpa_test_faulty_kernels dpa_test_checked_kernels)
target_compile_options(dpa_test PRIVATE -g1)  # reports name the lines that allocate and free
add_dependencies(dpa_test softdpu_command
  dpa_initiator_target dpa_initiator_target_checked comch_dpa_echo comch_dpa_echo_checked)
target_compile_definitions(dpa_test PRIVATE
  DPA_EXAMPLE="$<TARGET_FILE:dpa_initiator_target>"
  DPA_EXAMPLE_CHECKED="$<TARGET_FILE:dpa_initiator_target_checked>"
  ECHO_EXAMPLE="$<TARGET_FILE:comch_dpa_echo>"
  ECHO_EXAMPLE_CHECKED="$<TARGET_FILE:comch_dpa_echo_checked>")
