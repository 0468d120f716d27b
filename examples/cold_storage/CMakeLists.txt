# SPDX-License-Identifier: Apache-2.0
add_executable(cold_storage main.c common.c host.c dpu.c)
target_link_libraries(cold_storage PRIVATE softdpu::softdpu)
