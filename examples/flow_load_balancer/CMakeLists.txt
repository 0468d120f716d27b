# SPDX-License-Identifier: Apache-2.0
add_executable(flow_load_balancer main.c)
target_link_libraries(flow_load_balancer PRIVATE softdpu::softdpu)
