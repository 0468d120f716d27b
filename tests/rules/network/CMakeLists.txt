# SPDX-License-Identifier: Apache-2.0
softdpu_test(rules_network LIBRARIES softdpu rdma_test_kernels comch_dpa_test_kernels
  doca_verbs_test_kernels ${CMAKE_DL_LIBS})
add_dependencies(rules_network_test softdpu_verbs_preload)

add_executable(own_verbs_on_rdma_core own_verbs.c)
target_link_libraries(own_verbs_on_rdma_core PRIVATE softdpu ibverbs)
add_executable(own_verbs_on_softdpu own_verbs.c)
target_link_libraries(own_verbs_on_softdpu PRIVATE softdpu softdpu_verbs_preload)
target_compile_definitions(rules_network_test PRIVATE
  OWN_VERBS_ON_RDMA_CORE="$<TARGET_FILE:own_verbs_on_rdma_core>"
  OWN_VERBS_ON_SOFTDPU="$<TARGET_FILE:own_verbs_on_softdpu>")
add_dependencies(rules_network_test own_verbs_on_rdma_core own_verbs_on_softdpu)

softdpu_add_subdirectories()
