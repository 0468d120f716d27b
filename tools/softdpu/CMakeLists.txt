# SPDX-License-Identifier: Apache-2.0
find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(PCAP_FOUND)
  list(FILTER sources EXCLUDE REGEX "/without_pcap\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/pcap_file\\.cpp$")
endif()
# All but main(), so that the fuzz targets can call its parsers.
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(softdpu_command_parts STATIC ${sources})
add_executable(softdpu_command main.cpp)
set_target_properties(softdpu_command PROPERTIES OUTPUT_NAME softdpu)
target_link_libraries(softdpu_command PRIVATE softdpu_command_parts)
target_link_libraries(softdpu_command_parts PUBLIC
  softdpu_base softdpu_profile softdpu_fabric softdpu_verbs_network softdpu_wire rule_catalogue
  CLI11::CLI11 $<TARGET_NAME_IF_EXISTS:PkgConfig::PCAP>)
# Nothing here is busy, and optimising it would cost more time than it ever saved.
target_compile_options(softdpu_command_parts PRIVATE -O0)
target_compile_options(softdpu_command PRIVATE -O0)
# CLI11 takes longer to compile than all the rest.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
softdpu_ship(softdpu_command bin)

# A sanitized library can be preloaded into a plain program only behind the sanitizer's runtime.
set(runtime "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND SOFTDPU_SANITIZE MATCHES "(a)ddress|(t)hread")
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
target_compile_definitions(softdpu_command_parts PRIVATE
  SOFTDPU_VERSION="${PROJECT_VERSION}" SOFTDPU_SANITIZER_RUNTIME="${runtime}")
