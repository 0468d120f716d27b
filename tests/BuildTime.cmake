# SPDX-License-Identifier: Apache-2.0
# The tests take longer to compile than the product does. This is what keeps that time down.

# Under UBSan a quarter of it goes on checks of GoogleTest's virtual calls. The API has none.
set(needless_checks "")
if(SOFTDPU_SANITIZE MATCHES undefined)
  set(needless_checks -fno-sanitize=vptr)
endif()

# Parsing GoogleTest is a fifth of it. Plain debug builds go without a precompiled header, since
# clang-tidy and editors read their compile commands and cannot load gcc's.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (SOFTDPU_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Release"))
  if(CMAKE_CXX_COMPILER_LAUNCHER STREQUAL CCACHE)
    # Without this, ccache keeps nothing that uses one.
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros)
  endif()
  file(GENERATE OUTPUT test_headers.cpp CONTENT "int main() {}\n")
  add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/test_headers.cpp)
  target_link_libraries(test_headers PRIVATE GTest::gmock)
  target_compile_options(test_headers PRIVATE -O0 ${needless_checks}
    -g1)  # it then serves tests with and without line tables
  target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <filesystem> <thread>)
endif()

function(softdpu_build_quickly test)
  # Optimising the tests, or giving them a unit each, would triple the time.
  target_compile_options(${test} PRIVATE -O0)
  set_target_properties(${test} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  # A test that links pieces of the product compiles their inline code, so the rest is not for it.
  get_target_property(libraries ${test} LINK_LIBRARIES)
  list(REMOVE_ITEM libraries test_support)
  foreach(library IN LISTS libraries)
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type MATCHES "OBJECT|STATIC")
        return()
      endif()
    endif()
  endforeach()

  target_compile_options(${test} PRIVATE ${needless_checks})
  if(TARGET test_headers)
    target_precompile_headers(${test} REUSE_FROM test_headers)
    target_compile_options(${test} PRIVATE -fpch-preprocess -Wno-error=invalid-pch)
  endif()
endfunction()
