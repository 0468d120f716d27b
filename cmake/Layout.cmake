# SPDX-License-Identifier: Apache-2.0
# The build tree is laid out like an install, under sdk/. The tools find the headers and libraries
# relative to themselves, so they behave the same in both.

set(SOFTDPU_SDK_DIR ${PROJECT_BINARY_DIR}/sdk)
file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/bin ${SOFTDPU_SDK_DIR}/lib ${SOFTDPU_SDK_DIR}/tools)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${SOFTDPU_SDK_DIR}/include SYMBOLIC)

set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

# All that an install needs.
add_custom_target(product)

# Puts a program or library in `folder` (bin, lib or tools) of both trees, and gives it the name
# softdpu::<target>, by which find_package(softdpu) offers some of them.
function(softdpu_ship target folder)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${SOFTDPU_SDK_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${SOFTDPU_SDK_DIR}/${folder})
  install(TARGETS ${target} DESTINATION ${folder})
  add_dependencies(product ${target})
  if(folder STREQUAL "lib")
    add_library(softdpu::${target} ALIAS ${target})
  else()
    add_executable(softdpu::${target} ALIAS ${target})
  endif()
  if(folder MATCHES "^(bin|tools)$")
    set_property(GLOBAL APPEND PROPERTY SOFTDPU_COMMANDS ${target})
  endif()
endfunction()

# Puts the example that `softdpu demo` runs in libexec/ of both trees. It is still built beside the
# other examples.
function(softdpu_ship_demo target)
  get_target_property(folder ${target} BINARY_DIR)
  file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/libexec)
  file(CREATE_LINK ${folder}/${target} ${SOFTDPU_SDK_DIR}/libexec/${target} SYMBOLIC)
  install(TARGETS ${target} DESTINATION libexec)
  add_dependencies(product ${target})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(softdpu_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
