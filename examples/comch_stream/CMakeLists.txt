# SPDX-License-Identifier: Apache-2.0
add_executable(comch_stream main.c common.c receiver.c sender.c)
target_link_libraries(comch_stream PRIVATE softdpu::softdpu)
