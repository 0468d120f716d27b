# SPDX-License-Identifier: Apache-2.0
add_library(mock_nic SHARED mock_nic.c)
set_target_properties(mock_nic PROPERTIES OUTPUT_NAME ibverbs SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock_nic C_VISIBILITY_PRESET default)

softdpu_add_dpa_app(core_rules_kernels APP_NAME core_rules_app SOURCES kernels.c)
softdpu_test(core_rules LIBRARIES softdpu core_rules_kernels ${CMAKE_DL_LIBS})
target_compile_definitions(core_rules_test PRIVATE MOCK_NIC_DIR="$<TARGET_FILE_DIR:mock_nic>")
add_dependencies(core_rules_test mock_nic softdpu_verbs_preload)
