# SPDX-License-Identifier: Apache-2.0
# Builds the examples against an installed softdpu:
#
#   softdpu run -- cmake -B build
#   cmake --build build

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)  # and not a part of softdpu's own build
  cmake_minimum_required(VERSION 3.20)
  project(softdpu_examples LANGUAGES C)

  find_package(softdpu REQUIRED)
  add_compile_definitions(DOCA_ALLOW_EXPERIMENTAL_API)
  find_package(PkgConfig QUIET)
  if(softdpu_urom_FOUND AND PKG_CONFIG_FOUND)
    pkg_check_modules(UCX QUIET IMPORTED_TARGET ucx)
  endif()
endif()

add_subdirectory(bugs)
add_subdirectory(cold_storage)
add_subdirectory(comch_dpa_echo)
add_subdirectory(comch_stream)
add_subdirectory(dpa_initiator_target)
add_subdirectory(flow_load_balancer)
add_subdirectory(kv_cluster)
add_subdirectory(sta_target)
add_subdirectory(urom_allreduce)
