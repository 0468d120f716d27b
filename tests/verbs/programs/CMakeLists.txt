# SPDX-License-Identifier: Apache-2.0
# Debian's programs cannot load a library that was built with a sanitizer.
if(NOT SOFTDPU_SANITIZE)
  softdpu_test(verbs_programs)
  find_package(MPI REQUIRED COMPONENTS C)
  add_executable(mpi_allreduce mpi_allreduce.c)
  target_link_libraries(mpi_allreduce PRIVATE MPI::MPI_C)
  add_executable(plugin_host plugin_host.c)
  add_library(hosted_plugin MODULE plugin_host.c)
  target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(plugin_host PROPERTIES BUILD_RPATH $ORIGIN ENABLE_EXPORTS ON
    C_VISIBILITY_PRESET default)
  target_compile_definitions(verbs_programs_test PRIVATE
    MPI_ALLREDUCE="$<TARGET_FILE:mpi_allreduce>" PLUGIN_HOST="$<TARGET_FILE:plugin_host>")
  add_dependencies(verbs_programs_test
    softdpu_verbs_preload softdpu_command mpi_allreduce plugin_host hosted_plugin)
endif()
