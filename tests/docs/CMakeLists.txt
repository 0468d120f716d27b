# SPDX-License-Identifier: Apache-2.0
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

if(SOFTDPU_SANITIZE)
  set(until --until "Two kernel threads that race")  # a program has room for one sanitizer
endif()
add_test(NAME docs.debugging
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/replay.py
          --sdk ${SOFTDPU_SDK_DIR} --cc ${CMAKE_C_COMPILER} ${until}
          ${PROJECT_SOURCE_DIR}/docs/debugging/tutorial.md ${PROJECT_SOURCE_DIR}/examples/bugs)
set_tests_properties(docs.debugging PROPERTIES TIMEOUT 300)

if(SOFTDPU_SANITIZE)
  return()  # the rest run no code of the library's that other tests do not
endif()
set(python Python3::Interpreter -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME docs.pages
  COMMAND ${python} ${here}/check_pages.py ${PROJECT_SOURCE_DIR} $<TARGET_FILE:softdpu_command>)
add_test(NAME docs.planted_mistakes
  COMMAND ${python} ${here}/check_pages_test.py $<TARGET_FILE:softdpu_command>)
add_test(NAME docs.commands
  COMMAND ${python} ${here}/run_commands.py --build ${PROJECT_BINARY_DIR}
          --cmake ${CMAKE_COMMAND} --ctest ${CMAKE_CTEST_COMMAND})
add_test(NAME docs.manual COMMAND ${python} ${here}/manual_test.py ${SOFTDPU_SDK_DIR})
add_test(NAME docs.reference COMMAND ${python} ${here}/reference_test.py)
set_tests_properties(docs.pages docs.planted_mistakes docs.commands docs.manual docs.reference
  PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
