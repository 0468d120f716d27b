# SPDX-License-Identifier: Apache-2.0
softdpu_test(sta TUNNELLED LIBRARIES softdpu softdpu_verbs_preload CONFINED "*BetweenProcesses*")

# The same cases with rdma-core's libraries, for the guest: see docs/contributing/guest-tests.md.
add_executable(sta_system_test $<TARGET_OBJECTS:sta_test>)
target_link_libraries(sta_system_test PRIVATE test_support softdpu ibverbs rdmacm)
add_dependencies(sta_system_test sta_test)
set_target_properties(sta_system_test PROPERTIES LINKER_LANGUAGE CXX)
