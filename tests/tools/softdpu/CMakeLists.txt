# SPDX-License-Identifier: Apache-2.0
softdpu_test(command LIBRARIES softdpu)
add_dependencies(command_test softdpu_command softdpu_verbs_preload doca_caps dpacc
  dpa_initiator_target comch_stream mock_nic)
target_compile_definitions(command_test PRIVATE
  SOFTDPU_SANITIZE="${SOFTDPU_SANITIZE}" SOFTDPU_VERSION="${PROJECT_VERSION}"
  SOFTDPU_CC="${CMAKE_C_COMPILER}" MOCK_NIC_DIR="$<TARGET_FILE_DIR:mock_nic>"
  COMCH_STREAM="$<TARGET_FILE:comch_stream>")
