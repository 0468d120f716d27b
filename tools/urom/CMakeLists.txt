# SPDX-License-Identifier: Apache-2.0
if(NOT UCX_FOUND)
  return()
endif()

foreach(program daemon worker)
  add_executable(doca_urom_${program} ${program}.cpp)
  target_include_directories(doca_urom_${program} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(doca_urom_${program} PRIVATE softdpu tool_help)
endforeach()
add_dependencies(doca_urom_daemon doca_urom_worker)
softdpu_ship(doca_urom_daemon bin)
softdpu_ship(doca_urom_worker tools)
