# SPDX-License-Identifier: Apache-2.0
# Declares a DOCA library, whose sources are in the current folder; see docs/contributing/adding-a-library.md.
#
#   softdpu_doca_library(NAME
#     HEADERS header...     its public headers for the CPU, in include/
#     [LINKS library...]    what its sources link
#     [NEEDS PREFIX]        a pkg_check_modules() result whose headers its own include; without that
#                           package the library and its headers are left out
#     [SINCE minor]         the first release of DOCA 3 that has it; pkg-config finds it in no earlier one
#     [PASSES_ON name...])  other packages' libraries, which programs get by linking this one
#
# The pkg-config module doca-NAME, the link names, the CMake component and the library's part of
# doca_caps all follow from this call.
function(softdpu_doca_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS;SINCE" "HEADERS;LINKS;PASSES_ON")
  if(arg_NEEDS AND NOT ${arg_NEEDS}_FOUND)
    set_property(GLOBAL APPEND PROPERTY SOFTDPU_LEFT_OUT_HEADERS ${arg_HEADERS})
    return()
  endif()
  include_directories(SYSTEM ${${arg_NEEDS}_INCLUDE_DIRS})
  softdpu_layer(doca_${name} ${arg_LINKS})
  set_target_properties(softdpu_doca_${name} PROPERTIES
    SOFTDPU_HEADERS "${arg_HEADERS}"
    SOFTDPU_NEEDS_MODULE "${${arg_NEEDS}_MODULE_NAME}"
    SOFTDPU_NEEDS_INCLUDE_DIRS "${${arg_NEEDS}_INCLUDE_DIRS}"
    SOFTDPU_NEEDS_LIBDIR "${${arg_NEEDS}_LIBDIR}"
    SOFTDPU_SINCE "${arg_SINCE}"
    SOFTDPU_PASSES_ON "${arg_PASSES_ON}")
  set_property(GLOBAL APPEND PROPERTY SOFTDPU_LIBRARIES ${name})
endfunction()

# The names of the libraries in this build, `common` first.
function(softdpu_built_libraries out)
  get_property(names GLOBAL PROPERTY SOFTDPU_LIBRARIES)
  list(REMOVE_ITEM names common)
  set(${out} common ${names} PARENT_SCOPE)
endfunction()
