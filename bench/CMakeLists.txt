# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(bench_kernels APP_NAME bench_app SOURCES doca/dpa_kernels.c)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp flow/*.cpp)
add_library(bench_harness STATIC ${sources})
set_target_properties(bench_harness PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# Apart from the rest, whose names would meet the library's own.
file(GLOB sources CONFIGURE_DEPENDS inside/*.cpp)
add_library(bench_inside OBJECT ${sources})
set_target_properties(bench_inside PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(bench_inside PRIVATE bench_harness softdpu_wire)

file(GLOB sources CONFIGURE_DEPENDS *.cpp doca/*.cpp cases/*.cpp engines/*.cpp limits/*.cpp)
add_executable(softdpu_bench ${sources})
set_target_properties(softdpu_bench PROPERTIES
  OUTPUT_NAME softdpu-bench UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
pkg_check_modules(BARE REQUIRED IMPORTED_TARGET libisal liblz4 libxxhash libcrypto)
target_link_libraries(softdpu_bench PRIVATE bench_harness bench_kernels PkgConfig::BARE
  bench_inside softdpu_base softdpu_profile softdpu_fabric softdpu_wire)

if(TARGET doca_urom_daemon)
  include_directories(SYSTEM ${UCX_INCLUDE_DIRS})
  add_library(bench_echo_plugin MODULE urom/echo_plugin.c)
  target_include_directories(bench_echo_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(bench_echo_plugin PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
  target_sources(softdpu_bench PRIVATE urom/ping.cpp)
  target_compile_definitions(softdpu_bench PRIVATE UROM_DAEMON="$<TARGET_FILE:doca_urom_daemon>"
    UROM_PLUGIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/plugins")
  add_dependencies(softdpu_bench bench_echo_plugin doca_urom_daemon)
else()
  target_sources(softdpu_bench PRIVATE urom/absent.cpp)
endif()

if(DPDK_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS dpdk/*.cpp)
  add_executable(softdpu_bench_dpdk ${sources})
  set_target_properties(softdpu_bench_dpdk PROPERTIES
    OUTPUT_NAME softdpu-bench-dpdk UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(softdpu_bench_dpdk PRIVATE bench_harness PkgConfig::DPDK)
endif()

# All that the driver runs.
add_custom_target(bench)
add_dependencies(bench softdpu_bench softdpu_command softdpu_verbs_preload)
if(TARGET softdpu_nvmf)
  add_dependencies(bench softdpu_nvmf)
endif()
foreach(optional softdpu_bench_dpdk softdpu_tunnel nbdkit_plugin)
  if(TARGET ${optional})
    add_dependencies(bench ${optional})
  endif()
endforeach()
