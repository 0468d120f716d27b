# SPDX-License-Identifier: Apache-2.0
if(NOT UCX_FOUND)
  return()
endif()

add_executable(softdpu_tunnel main.cpp)
set_target_properties(softdpu_tunnel PROPERTIES OUTPUT_NAME softdpu-tunnel)
target_compile_definitions(softdpu_tunnel PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(softdpu_tunnel PRIVATE
  tunnel softdpu_base softdpu_profile softdpu_fabric softdpu_verbs_network)
softdpu_ship(softdpu_tunnel libexec)
