# SPDX-License-Identifier: Apache-2.0
# Checks of the SDK as a whole. They find their subjects in the headers and the library, so a new
# library is covered without a change here.
softdpu_test(sdk LIBRARIES softdpu ${CMAKE_DL_LIBS})
target_compile_definitions(sdk_test PRIVATE
  SOFTDPU_BINARY_DIR="${PROJECT_BINARY_DIR}" SOFTDPU_CMAKE="${CMAKE_COMMAND}"
  PRESET_SANITIZERS="${SOFTDPU_SANITIZE}"
  SOFTDPU_CC="${CMAKE_C_COMPILER}" SOFTDPU_CXX="${CMAKE_CXX_COMPILER}"
  SOFTDPU_LEFT_OUT_HEADERS="$<JOIN:${SOFTDPU_LEFT_OUT_HEADERS}, >"
  SOFTDPU_UCX_INCLUDE="${UCX_INCLUDEDIR}")

if(NOT SOFTDPU_SANITIZE)
  add_test(NAME sdk.examples_under_tsan COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tsan_programs_test.sh
    ${SOFTDPU_SDK_DIR} ${PROJECT_SOURCE_DIR}/examples)
  add_test(NAME sdk.rust_and_go
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/languages_test.sh ${SOFTDPU_SDK_DIR})
  set_tests_properties(sdk.examples_under_tsan sdk.rust_and_go PROPERTIES TIMEOUT 180)
endif()
