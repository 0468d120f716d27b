# SPDX-License-Identifier: Apache-2.0
# DPDK's own libraries are not instrumented, so ThreadSanitizer cannot see how they order its lcores.
if(NOT DPDK_FOUND OR SOFTDPU_SANITIZE MATCHES thread)
  return()
endif()

softdpu_test(dpdk LIBRARIES softdpu_dpdk CONFINED DpdkPort.Frames*:DpdkBuild.*)
target_compile_definitions(dpdk_test PRIVATE SOFTDPU_CC="${CMAKE_C_COMPILER}")
