# SPDX-License-Identifier: Apache-2.0
find_package(ZLIB REQUIRED)
softdpu_test(engines LIBRARIES softdpu ZLIB::ZLIB ${CMAKE_DL_LIBS} CONFINED "*BetweenProcesses.*")
add_dependencies(engines_test softdpu_command cold_storage)
target_compile_definitions(engines_test PRIVATE EXAMPLE="$<TARGET_FILE:cold_storage>"
  NIST_VECTORS="/usr/lib/python3/dist-packages/cryptography_vectors")
if(SOFTDPU_SANITIZE)
  target_compile_definitions(engines_test PRIVATE ENGINES_TEST_SANITIZED)
endif()
