# SPDX-License-Identifier: Apache-2.0
find_package(nlohmann_json REQUIRED)

add_executable(sta_before_listener sta_before_listener.c)
target_link_libraries(sta_before_listener PRIVATE softdpu)

softdpu_test(sta_target LIBRARIES nvmf_host softdpu_verbs_preload nlohmann_json::nlohmann_json)
add_dependencies(sta_target_test sta_target sta_before_listener softdpu_command softdpu_nvmf)
target_compile_definitions(sta_target_test PRIVATE
  STA_TARGET="$<TARGET_FILE:sta_target>" STA_BEFORE_LISTENER="$<TARGET_FILE:sta_before_listener>")
