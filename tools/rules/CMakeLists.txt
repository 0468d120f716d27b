# SPDX-License-Identifier: Apache-2.0
# Every rule, collected from the headers that declare them: for `softdpu run --allow`, the tests
# and docs/reference/rules.md. `ninja rules_doc` rewrites that page.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/*.hpp ${PROJECT_SOURCE_DIR}/tools/*.hpp)
set(entries ${CMAKE_CURRENT_BINARY_DIR}/rule_entries.inc)
add_custom_command(OUTPUT ${entries}.stamp BYPRODUCTS ${entries}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${entries}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/collect.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${entries}.stamp
  DEPENDS collect.cmake ${headers} COMMENT "Collecting the rules" VERBATIM)

add_library(rule_catalogue STATIC catalogue.cpp ${entries}.stamp)
target_include_directories(rule_catalogue
  PUBLIC ${PROJECT_SOURCE_DIR}/tools
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(write_rules_doc main.cpp)
target_link_libraries(write_rules_doc PRIVATE rule_catalogue)
add_custom_target(rules_doc COMMAND write_rules_doc ${PROJECT_SOURCE_DIR}/docs/reference/rules.md VERBATIM)

# clang-tidy reads the sources of a tree that has only been configured.
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${entries}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/collect.cmake)
