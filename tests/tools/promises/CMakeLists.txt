# SPDX-License-Identifier: Apache-2.0
if(SOFTDPU_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()  # they build plain programs against the SDK, and run them
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

set(tools doca_caps dpacc flow nvmf run trace up wait)
if(NBDKIT_FOUND)
  list(APPEND tools nbd)
endif()
if(DPDK_FOUND)
  list(APPEND tools dpdk)
endif()
if(PCAP_FOUND)
  list(APPEND tools timers wire)
endif()
if(UCX_FOUND)
  list(APPEND tools tunnel vpn)
endif()

set(environment SDK=${SOFTDPU_SDK_DIR} CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/docs)
foreach(tool IN LISTS tools)
  add_test(NAME promises.${tool}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${tool}_test.py --verbose)
  set_tests_properties(promises.${tool} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}"
    SKIP_REGULAR_EXPRESSION "OK [(]skipped=")
endforeach()
