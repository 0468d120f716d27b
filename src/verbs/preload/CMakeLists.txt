# SPDX-License-Identifier: Apache-2.0
# No version script: only unversioned definitions satisfy every versioned import of rdma-core's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(softdpu_verbs_preload SHARED ${sources})
target_include_directories(softdpu_verbs_preload PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(softdpu_verbs_preload PROPERTIES
  OUTPUT_NAME softdpu_verbs UNITY_BUILD ON)
# Its calls must be tail calls in every build.
set_source_files_properties(loader.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
# rdma-core's own libraries come after ours, for the functions that take no object.
target_link_libraries(softdpu_verbs_preload
  PRIVATE softdpu fmt::fmt ${CMAKE_DL_LIBS} INTERFACE ibverbs rdmacm)
softdpu_ship(softdpu_verbs_preload lib)

# See loader.cpp.
file(CONFIGURE OUTPUT front.c CONTENT "typedef int nothing;\n")
foreach(library ibverbs rdmacm mlx5)
  add_library(softdpu_front_${library} SHARED ${CMAKE_CURRENT_BINARY_DIR}/front.c)
  target_link_libraries(softdpu_front_${library} PRIVATE
    -Wl,--no-as-needed $<TARGET_FILE:softdpu_verbs_preload> ${library})
  add_dependencies(softdpu_front_${library} softdpu_verbs_preload)
  softdpu_ship(softdpu_front_${library} lib)
endforeach()
