# SPDX-License-Identifier: Apache-2.0
softdpu_test(comch LIBRARIES softdpu CONFINED "TwoProcesses.*")
add_dependencies(comch_test comch_stream)
target_compile_definitions(comch_test PRIVATE COMCH_STREAM="$<TARGET_FILE:comch_stream>")

# The full-length stress test needs an optimised library.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SOFTDPU_SANITIZE)
  target_compile_definitions(comch_test PRIVATE STRESS_MESSAGES=10000000)
else()
  target_compile_definitions(comch_test PRIVATE STRESS_MESSAGES=48000)
endif()
