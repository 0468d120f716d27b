# SPDX-License-Identifier: Apache-2.0
softdpu_test(soak LIBRARIES softdpu nvmf_host softdpu_verbs_preload fmt::fmt)

add_library(soak_gauge MODULE gauge.c)
target_link_libraries(soak_gauge PRIVATE Threads::Threads)
add_dependencies(soak_test soak_gauge softdpu_command softdpu_nvmf)
string(COMPARE NOTEQUAL "${SOFTDPU_SANITIZE}" "" sanitized)
target_compile_definitions(soak_test PRIVATE
  SOAK_GAUGE="$<TARGET_FILE:soak_gauge>" SOAK_SANITIZED=${sanitized})

if(UCX_FOUND)
  add_dependencies(soak_test doca_urom_daemon urom_test_puppet softdpu_tunnel)
  target_include_directories(soak_test SYSTEM PRIVATE ${UCX_INCLUDE_DIRS})
  target_compile_definitions(soak_test PRIVATE
    SOAK_TUNNELS UROM_TEST_PLUGINS="$<TARGET_FILE_DIR:urom_test_puppet>")
endif()
