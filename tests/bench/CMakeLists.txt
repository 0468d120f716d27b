# SPDX-License-Identifier: Apache-2.0
if(NOT SOFTDPU_BUILD_BENCH)
  return()
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

foreach(name cases report ucx)
  add_test(NAME bench.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(bench.${name} PROPERTIES TIMEOUT 180
    ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/bench/driver")
endforeach()
