# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(doca_verbs_test_kernels APP_NAME doca_verbs_test_app SOURCES kernels.c)
softdpu_test(doca_verbs TUNNELLED LIBRARIES softdpu softdpu_verbs_preload doca_verbs_test_kernels
  CONFINED "*PlainPeer*")
# It shares the plain verbs tests' helpers, whose names clash with DOCA's.
set_source_files_properties(plain_peer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The same cases with rdma-core's library, for the guest: see docs/contributing/guest-tests.md.
add_executable(doca_verbs_system_test $<TARGET_OBJECTS:doca_verbs_test>)
target_link_libraries(doca_verbs_system_test PRIVATE
  test_support softdpu doca_verbs_test_kernels ibverbs)
add_dependencies(doca_verbs_system_test doca_verbs_test)
set_target_properties(doca_verbs_system_test PROPERTIES LINKER_LANGUAGE CXX)
