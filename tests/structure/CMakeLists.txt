# SPDX-License-Identifier: Apache-2.0
# The checks of the tree's layers and of the libraries' exports; see docs/contributing/testing.md.
if(SOFTDPU_SANITIZE)
  return()  # they run none of the libraries' code
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(python Python3::Interpreter -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME structure.layers COMMAND ${python} ${here}/layers.py ${PROJECT_SOURCE_DIR})

set(compare_core ${python} ${here}/exports.py $<TARGET_FILE:softdpu> ${here}/libsoftdpu.symbols)
if(NOT UCX_FOUND)
  list(APPEND compare_core --left-out=doca_urom_ --left-out=softdpu_urom_)
endif()
set(compare_verbs ${python} ${here}/exports.py
  $<TARGET_FILE:softdpu_verbs_preload> ${here}/libsoftdpu_verbs.symbols)
add_test(NAME structure.exports.libsoftdpu COMMAND ${compare_core})
add_test(NAME structure.exports.libsoftdpu_verbs COMMAND ${compare_verbs})
add_custom_target(list_exports COMMAND ${compare_core} --add COMMAND ${compare_verbs} --add VERBATIM)

foreach(check layers exports)
  add_test(NAME structure.planted_faults.${check} COMMAND ${python} ${here}/${check}_test.py)
  set_tests_properties(structure.planted_faults.${check} PROPERTIES
    TIMEOUT 180 ENVIRONMENT CC=${CMAKE_C_COMPILER})
endforeach()
