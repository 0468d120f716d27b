# SPDX-License-Identifier: Apache-2.0
if(NOT TARGET urom_allreduce)
  return()
endif()

softdpu_test(urom_allreduce CONFINED "*OneFabric*")
add_dependencies(urom_allreduce_test urom_allreduce softdpu_command)
target_compile_definitions(urom_allreduce_test PRIVATE
  ALLREDUCE="$<TARGET_FILE:urom_allreduce>"
  ALLREDUCE_PLUGINS="$<TARGET_FILE_DIR:urom_allreduce_plugin>"
  SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}")
