# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(comch_dpa_test_kernels APP_NAME comch_test_app SOURCES kernels.c)
softdpu_test(comch_dpa LIBRARIES comch_dpa_test_kernels CONFINED "AcrossProcesses.*")
add_dependencies(comch_dpa_test comch_dpa_echo)
target_compile_definitions(comch_dpa_test PRIVATE ECHO_EXAMPLE="$<TARGET_FILE:comch_dpa_echo>")
