# SPDX-License-Identifier: Apache-2.0
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(sta_target_needs QUIET IMPORTED_TARGET libibverbs librdmacm uuid)
endif()
find_path(NVME_INCLUDE_DIR nvme/types.h)
if(NOT sta_target_needs_FOUND OR NOT NVME_INCLUDE_DIR)
  message(NOTICE "softdpu: the example sta_target is left out: it needs rdma-core, libnvme and "
                 "libuuid (Debian: librdmacm-dev libnvme-dev uuid-dev)")
  return()
endif()

add_executable(sta_target main.c offload.c io_queue.c admin_queue.c controller.c)
target_include_directories(sta_target SYSTEM PRIVATE ${NVME_INCLUDE_DIR})
target_link_libraries(sta_target PRIVATE softdpu::softdpu PkgConfig::sta_target_needs)
