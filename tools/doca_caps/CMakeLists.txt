# SPDX-License-Identifier: Apache-2.0
find_package(fmt REQUIRED)

add_executable(doca_caps main.cpp capabilities.cpp)
target_link_libraries(doca_caps PRIVATE softdpu tool_help fmt::fmt)
softdpu_ship(doca_caps tools)

# Each library's folder says what there is to ask about it.
softdpu_built_libraries(libraries)
foreach(library IN LISTS libraries)
  get_target_property(headers softdpu_doca_${library} SOFTDPU_HEADERS)
  get_target_property(folder softdpu_doca_${library} SOURCE_DIR)
  get_target_property(header_folders softdpu_doca_${library} SOFTDPU_NEEDS_INCLUDE_DIRS)
  target_include_directories(doca_caps SYSTEM PRIVATE ${header_folders})
  foreach(header IN LISTS headers)
    string(APPEND includes "#include <${header}>\n")
  endforeach()
  file(GLOB capabilities CONFIGURE_DEPENDS ${folder}/capabilities.inc)
  list(TRANSFORM capabilities REPLACE ".+" "#include \"\\0\"")
  string(APPEND entries "{\"${library}\", {\n${capabilities}\n}},\n")
endforeach()
if(DPDK_FOUND)
  string(APPEND entries "{\"dpdk_bridge\", {}},\n")  # in a shared library of its own
endif()
file(CONFIGURE OUTPUT library_headers.inc CONTENT "${includes}")
file(CONFIGURE OUTPUT libraries.inc CONTENT "${entries}")
target_include_directories(doca_caps PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
