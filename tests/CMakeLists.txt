# SPDX-License-Identifier: Apache-2.0
find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test_support PUBLIC
  SOFTDPU_SDK_DIR="${SOFTDPU_SDK_DIR}" SOFTDPU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest)
set_target_properties(test_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

include(BuildTime.cmake)

set(confinements no-cross-memory)
if(NOT SOFTDPU_SANITIZE)
  list(APPEND confinements unprivileged containers)  # they run no code that the others do not
endif()

# Builds the current folder's *.cpp as <name>_test, linked with LIBRARIES. Each case runs in a
# process and a fabric of its own. The cases that match the GoogleTest filter CONFINED run again
# in each confinement of support/confinement.hpp; in `tunnel`, only with TUNNELLED. ENVIRONMENT is one
# NAME=VALUE.
function(softdpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TUNNELLED" "CONFINED;ENVIRONMENT" "LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support ${arg_LIBRARIES})
  softdpu_build_quickly(${name}_test)
  set(common DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 180)
  if(arg_ENVIRONMENT)
    list(APPEND common ENVIRONMENT ${arg_ENVIRONMENT})
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. ${common})
  if(arg_TUNNELLED AND UCX_FOUND)
    list(APPEND confinements tunnel)
    add_dependencies(${name}_test softdpu_command softdpu_tunnel)
  endif()

  if(arg_CONFINED)
    foreach(confinement IN LISTS confinements)
      gtest_discover_tests(${name}_test TEST_PREFIX ${name}.${confinement}.
        TEST_FILTER ${arg_CONFINED} EXTRA_ARGS --confine=${confinement} ${common})
    endforeach()
  endif()
endfunction()

softdpu_add_subdirectories()
