# SPDX-License-Identifier: Apache-2.0
if(NOT UCX_FOUND)
  return()
endif()
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(NOTICE "softdpu: the example urom_allreduce is left out: it needs MPI "
                 "(Debian: libopenmpi-dev)")
  return()
endif()

add_library(urom_allreduce_plugin MODULE plugin.c reduction.c transport.c)
set_target_properties(urom_allreduce_plugin PROPERTIES PREFIX "" OUTPUT_NAME allreduce)
target_link_libraries(urom_allreduce_plugin PRIVATE softdpu::softdpu PkgConfig::UCX)

add_executable(urom_allreduce main.c offload.c transport.c)
target_link_libraries(urom_allreduce PRIVATE softdpu::softdpu PkgConfig::UCX MPI::MPI_C)
add_dependencies(urom_allreduce urom_allreduce_plugin)
if(TARGET doca_urom_daemon)  # in softdpu's own build
  add_dependencies(urom_allreduce doca_urom_daemon)
endif()
