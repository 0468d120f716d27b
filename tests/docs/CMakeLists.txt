find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME docs.debugging
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/replay.py
          --sdk ${SOFTDPU_SDK_DIR} --cc ${CMAKE_C_COMPILER}
          ${PROJECT_SOURCE_DIR}/docs/debugging.md ${PROJECT_SOURCE_DIR}/examples/bugs)
set_tests_properties(docs.debugging PROPERTIES TIMEOUT 300)
