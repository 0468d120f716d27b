# SPDX-License-Identifier: Apache-2.0
# Builds the current folder as a plain rdma-core program, twice. In <name>_test our library is
# linked ahead of rdma-core's, and answers its calls. <name>_system_test is the same program without
# it, for a machine or guest that has an RDMA device of its own.
function(softdpu_verbs_test name confined)
  softdpu_test(${name} TUNNELLED LIBRARIES softdpu_verbs_preload CONFINED ${confined})
  add_executable(${name}_system_test $<TARGET_OBJECTS:${name}_test>)
  target_link_libraries(${name}_system_test PRIVATE test_support ibverbs rdmacm)
  add_dependencies(${name}_system_test ${name}_test)
  set_target_properties(${name}_system_test PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

softdpu_add_subdirectories()
