# SPDX-License-Identifier: Apache-2.0
# Programs link this ahead of DPDK, so that its definitions of some rte_ functions come first. It is
# not part of libsoftdpu, which never links DPDK.
if(NOT DPDK_FOUND)
  set_property(GLOBAL APPEND PROPERTY SOFTDPU_LEFT_OUT_HEADERS doca_dpdk.h)
  return()
endif()

# No version script: only unversioned definitions satisfy the versioned imports of DPDK's libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(softdpu_dpdk SHARED ${sources})
set_target_properties(softdpu_dpdk PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(softdpu_dpdk PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(softdpu_dpdk PUBLIC ALLOW_EXPERIMENTAL_API)
target_link_libraries(softdpu_dpdk PUBLIC softdpu PkgConfig::DPDK PRIVATE rte_bus_vdev ${CMAKE_DL_LIBS})
target_link_directories(softdpu_dpdk PRIVATE ${DPDK_LIBDIR})
softdpu_ship(softdpu_dpdk lib)

file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/lib/dpdk)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/overlay ${SOFTDPU_SDK_DIR}/lib/dpdk/include SYMBOLIC)
install(DIRECTORY overlay/ DESTINATION lib/dpdk/include)
