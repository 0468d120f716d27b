# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(rdma_test_kernels APP_NAME rdma_test_app SOURCES kernels.c)
# The bridge's peer calls librdmacm itself, with our library preloaded.
softdpu_test(rdma TUNNELLED LIBRARIES softdpu rdma_test_kernels rdmacm CONFINED "*BetweenProcesses*")
add_dependencies(rdma_test softdpu_verbs_preload)
