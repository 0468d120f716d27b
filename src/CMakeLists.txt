# SPDX-License-Identifier: Apache-2.0
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# A process has one handle table and one place on the fabric, so all the code is in one library.
add_library(softdpu SHARED)
target_include_directories(softdpu PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(softdpu PROPERTIES
  SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(softdpu PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,nodelete)  # our threads outlive a dlclose
softdpu_ship(softdpu lib)

# A message passes through some forty small functions in four layers, so inlining across them pays.
if(SOFTDPU_LTO AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  # Packing fields into vectors costs more than it saves, and stalls the loads that follow. Most
  # loops on the path run once, so hoisting out of them only spills.
  set(speed_options -flto=auto -fno-tree-slp-vectorize -fno-move-loop-invariants -fno-tree-loop-im)
  target_link_options(softdpu PRIVATE ${speed_options})
  # gcc would clear each work request with `rep stos`, which is slow to start.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND speed_options -mstringop-strategy=libcall)
  endif()
endif()

# Compiles the sources of the current folder into libsoftdpu, as the object library softdpu_<name>.
# That includes the subfolders with no CMakeLists.txt. Further arguments are the libraries they use.
function(softdpu_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB other_layers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(other IN LISTS other_layers)
    cmake_path(GET other PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(softdpu_${name} OBJECT ${sources})
  target_include_directories(softdpu_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  # The library has a few dozen bytes of thread-local data, which fit even when it is dlopened.
  target_compile_options(softdpu_${name} PRIVATE
    -fno-plt -fno-semantic-interposition -ftls-model=initial-exec ${speed_options})
  if(SOFTDPU_ASSERTIONS)
    target_compile_definitions(softdpu_${name} PUBLIC SOFTDPU_ASSERTIONS)
  endif()
  target_link_libraries(softdpu_${name} PUBLIC fmt::fmt Threads::Threads PRIVATE ${ARGN})
  target_link_libraries(softdpu PRIVATE softdpu_${name})
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT CMAKE_UNITY_BUILD)
    # Nearly every file gets these through Status and Object, and parsing them is half its cost.
    set(headers fmt/format.h atomic functional memory optional string vector)
    list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
    target_precompile_headers(softdpu_${name} PUBLIC ${headers})
  endif()
endfunction()

softdpu_add_subdirectories()
