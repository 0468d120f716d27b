# SPDX-License-Identifier: Apache-2.0
if(NOT UCX_FOUND)
  return()
endif()
include_directories(SYSTEM ${UCX_INCLUDE_DIRS})

softdpu_test(urom LIBRARIES softdpu CONFINED "*BetweenProcesses*")
add_dependencies(urom_test doca_urom_daemon)
target_compile_definitions(urom_test PRIVATE
  UROM_TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
if(SOFTDPU_SANITIZE)
  target_compile_definitions(urom_test PRIVATE UROM_TEST_SANITIZED)
endif()

function(urom_test_plugin name source)
  add_library(urom_test_${name} MODULE ${source})
  set_target_properties(urom_test_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_compile_options(urom_test_${name} PRIVATE -g -O0 ${ARGN})
  target_link_libraries(urom_test_${name} PRIVATE softdpu ${CMAKE_DL_LIBS})
  add_dependencies(urom_test urom_test_${name})
endfunction()

urom_test_plugin(puppet puppet.c)
if(NOT SOFTDPU_SANITIZE)
  urom_test_plugin(asan_puppet puppet.c -fsanitize=address)
  target_link_options(urom_test_asan_puppet PRIVATE -fsanitize=address)
endif()
urom_test_plugin(no_exports not_a_plugin.c)
urom_test_plugin(unresolved not_a_plugin.c -DUNRESOLVED)
