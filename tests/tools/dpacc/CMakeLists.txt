# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(dpacc_parameters APP_NAME parameters_app
  SOURCES device/parameters.c device/second.c ATTRIBUTES device/attributes.yaml
  OPTIONS --allow=dpacc.floating-point)

# The tests link this with the apps that they build.
add_library(dpacc_host OBJECT host/call_entry.c)
target_link_libraries(dpacc_host PRIVATE softdpu)

softdpu_test(dpacc LIBRARIES softdpu dpacc_parameters)
target_compile_definitions(dpacc_test PRIVATE
  C_COMPILER="${CMAKE_C_COMPILER}" PRESET_SANITIZERS="${SOFTDPU_SANITIZE}"
  HOST_OBJECT="$<TARGET_OBJECTS:dpacc_host>")
add_dependencies(dpacc_test dpacc_host)
target_compile_options(dpacc_test PRIVATE -Wno-psabi)  # a note on over-aligned arguments
if(SOFTDPU_SANITIZE)
  target_compile_definitions(dpacc_test PRIVATE DPACC_TEST_SANITIZED)
endif()
