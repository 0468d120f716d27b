# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(user_plane_kernels APP_NAME user_plane_app SOURCES user_plane_kernels.c)
softdpu_test(flow LIBRARIES softdpu user_plane_kernels)
target_compile_definitions(flow_test PRIVATE LOAD_BALANCER="$<TARGET_FILE:flow_load_balancer>"
  SOFTDPU_CC="${CMAKE_C_COMPILER}")
add_dependencies(flow_test softdpu_command flow_load_balancer)
