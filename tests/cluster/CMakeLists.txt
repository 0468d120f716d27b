# SPDX-License-Identifier: Apache-2.0
softdpu_test(cluster LIBRARIES softdpu softdpu_verbs_preload)
add_dependencies(cluster_test softdpu_command softdpu_nvmf kv_cluster comch_stream)
target_compile_definitions(cluster_test PRIVATE
  KV_CLUSTER="$<TARGET_FILE_DIR:kv_cluster>" COMCH_STREAM="$<TARGET_FILE:comch_stream>")
if(NOT UCX_FOUND)
  set_source_files_properties(tunnel_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
  return()
endif()

find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
target_link_libraries(cluster_test PRIVATE OpenSSL::Crypto)
add_dependencies(cluster_test softdpu_tunnel doca_urom_daemon)
add_test(NAME cluster.namespaces COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/namespaces.sh
  ${SOFTDPU_SDK_DIR} $<TARGET_FILE:kv_cluster>)
set_tests_properties(cluster.namespaces PROPERTIES TIMEOUT 180 SKIP_RETURN_CODE 77)
