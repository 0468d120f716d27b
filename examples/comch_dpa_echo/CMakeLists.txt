# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(comch_dpa_echo_kernels APP_NAME echo_app SOURCES kernels.c)
add_executable(comch_dpa_echo host.c)
target_link_libraries(comch_dpa_echo PRIVATE comch_dpa_echo_kernels)
