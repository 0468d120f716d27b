cmake_minimum_required(VERSION 3.25)
project(softdpu VERSION 0.1.0 DESCRIPTION "A BlueField DPU in software" LANGUAGES C CXX)

option(SOFTDPU_BUILD_TESTS "Build the tests" OFF)
option(SOFTDPU_WERROR "Treat compiler warnings as errors" OFF)
set(SOFTDPU_SANITIZE "" CACHE STRING "The value for -fsanitize=, if any")

include(cmake/Compiler.cmake)
include(cmake/Layout.cmake)
include(cmake/Dpa.cmake)

add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(examples)
if(SOFTDPU_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
