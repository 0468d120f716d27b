# SPDX-License-Identifier: Apache-2.0
add_executable(kv_cluster main.c common.c client.c dpu.c replicas.c)
target_link_libraries(kv_cluster PRIVATE softdpu::softdpu)
configure_file(cluster.yaml cluster.yaml COPYONLY)  # its commands run in its folder
