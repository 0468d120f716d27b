# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(dpa_initiator_target_kernels
  APP_NAME initiator_target_app SOURCES kernels.c ATTRIBUTES attributes.yaml)
add_executable(dpa_initiator_target host.c)
target_link_libraries(dpa_initiator_target PRIVATE dpa_initiator_target_kernels)
