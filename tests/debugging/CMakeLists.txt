# SPDX-License-Identifier: Apache-2.0
find_package(nlohmann_json REQUIRED)

softdpu_test(debugging LIBRARIES softdpu nlohmann_json::nlohmann_json)
add_dependencies(debugging_test softdpu_command comch_stream comch_dpa_echo dpa_initiator_target)
target_compile_definitions(debugging_test PRIVATE
  SOFTDPU_SANITIZE="${SOFTDPU_SANITIZE}"
  COMCH_STREAM="$<TARGET_FILE:comch_stream>"
  ECHO_EXAMPLE="$<TARGET_FILE:comch_dpa_echo>"
  DPA_EXAMPLE="$<TARGET_FILE:dpa_initiator_target>")
