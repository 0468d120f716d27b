# SPDX-License-Identifier: Apache-2.0
find_package(yaml-cpp REQUIRED)
softdpu_layer(profile yaml-cpp)

# Each library keeps its limits in its own folder, in the namespace of that folder's name.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
  ${PROJECT_SOURCE_DIR}/src/*/profile_limits.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header PARENT_PATH folder)
  cmake_path(GET folder FILENAME library)
  string(APPEND includes "#include \"${header}\"\n")
  string(APPEND additions "  add(${library}::limits::all);\n")
endforeach()
configure_file(all_limits.cpp.in all_limits.cpp @ONLY)
target_sources(softdpu_profile PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_limits.cpp)
