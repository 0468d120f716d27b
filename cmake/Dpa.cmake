# SPDX-License-Identifier: Apache-2.0
# Builds DPA device code with dpacc. softdpu's own build uses this, and so does find_package(softdpu).

cmake_policy(VERSION 3.20...3.25)

# Makes `target`, a library to link into a host program. It defines `struct doca_dpa_app* <APP_NAME>`
# and a doca_dpa_func_t for each entry in SOURCES. The device code is compiled with the list
# SOFTDPU_DPA_FLAGS, and then with COMPILE_OPTIONS.
#
#   softdpu_add_dpa_app(<target> APP_NAME <name> SOURCES <file.c>...
#                       [ATTRIBUTES <file.yaml>] [INCLUDE_DIRECTORIES <folder>...]
#                       [COMPILE_OPTIONS <flag>...] [OPTIONS <option of dpacc>...])
function(softdpu_add_dpa_app target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "APP_NAME;ATTRIBUTES"
                        "SOURCES;INCLUDE_DIRECTORIES;COMPILE_OPTIONS;OPTIONS")
  if(NOT arg_APP_NAME OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: softdpu_add_dpa_app(<target> APP_NAME <name> SOURCES <file.c>...)")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "softdpu_add_dpa_app: kernels are C; add C to the languages of project()")
  endif()
  set(base ${CMAKE_CURRENT_BINARY_DIR}/${target})

  set(sources)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources ${source})
  endforeach()
  set(options ${arg_OPTIONS})
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND options -I${folder})
  endforeach()

  set(blob)
  if(arg_ATTRIBUTES)
    cmake_path(ABSOLUTE_PATH arg_ATTRIBUTES)
    set(blob ${base}.blob)
    add_custom_command(OUTPUT ${blob}
      COMMAND softdpu::dpa-app-attributes2blob ${arg_ATTRIBUTES} ${blob}
      DEPENDS $<TARGET_FILE:softdpu::dpa-app-attributes2blob> ${arg_ATTRIBUTES} VERBATIM)
    list(APPEND options --dpa-proc-attr=${blob})
  endif()

  set(flags -DDOCA_ALLOW_EXPERIMENTAL_API $<IF:$<CONFIG:Debug>,-O0,-O2> ${SOFTDPU_DPA_FLAGS}
            ${arg_COMPILE_OPTIONS} -MMD -MF ${base}.d)
  # dpacc splits at spaces and commas, except in quotes.
  list(TRANSFORM flags REPLACE "'" "'\\\\''")
  list(JOIN flags "' '" flags)
  get_target_property(headers softdpu::softdpu INTERFACE_INCLUDE_DIRECTORIES)
  add_custom_command(OUTPUT ${base}.a
    COMMAND softdpu::dpacc ${sources} -o ${base}.a --app-name=${arg_APP_NAME}
            --hostcc=${CMAKE_C_COMPILER} "--devicecc-options='${flags}'" ${options}
    DEPENDS $<TARGET_FILE:softdpu::dpacc> ${sources} ${blob} ${headers}/softdpu/dpa_image.h
    DEPFILE ${base}.d
    COMMENT "Building DPA app ${arg_APP_NAME}" VERBATIM)
  add_custom_target(${target}_archive DEPENDS ${base}.a)
  # dpacc checks the kernels' imports against the library, but a new library needs no new image.
  add_dependencies(${target}_archive softdpu::softdpu)

  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE ${base}.a softdpu::softdpu)
  add_dependencies(${target} ${target}_archive)

  if(CMAKE_EXPORT_COMPILE_COMMANDS)
    # Never built: it gives the kernels compile commands, for clang-tidy and editors.
    add_library(${target}_sources OBJECT EXCLUDE_FROM_ALL ${sources})
    target_compile_definitions(${target}_sources PRIVATE __DPA__ __dpa_global__= __dpa_rpc__=)
    target_compile_options(${target}_sources PRIVATE ${arg_COMPILE_OPTIONS})
    target_include_directories(${target}_sources PRIVATE ${arg_INCLUDE_DIRECTORIES} ${headers})
    set_target_properties(${target}_sources PROPERTIES UNITY_BUILD OFF)
  endif()
endfunction()
