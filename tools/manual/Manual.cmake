# SPDX-License-Identifier: Apache-2.0
# Manual pages and shell completions, from the --help of each shipped command. Include this after
# the commands.

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING)
  message(STATUS "softdpu: the manual pages and shell completions are left out: they need Python 3.9, "
                 "and a machine that can run the commands")
  return()
endif()

get_property(commands GLOBAL PROPERTY SOFTDPU_COMMANDS)
set(programs ${commands})
list(REMOVE_ITEM programs softdpu_nvmf)  # it is reached as `softdpu nvmf`
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>")
file(GLOB scripts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.py)

set(share ${SOFTDPU_SDK_DIR}/share)
add_custom_command(OUTPUT ${share}/man/man1/softdpu.1
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/generate.py ${PROJECT_VERSION} ${share}
          ${programs}
  DEPENDS ${commands} ${scripts} COMMENT "Writing the manual pages and shell completions" VERBATIM)
add_custom_target(manual ALL DEPENDS ${share}/man/man1/softdpu.1)
add_dependencies(product manual)
install(DIRECTORY ${share}/ DESTINATION share)
