# SPDX-License-Identifier: Apache-2.0
if(NOT NBDKIT_FOUND)
  return()
endif()

add_library(nbdkit_plugin MODULE plugin.cpp)
set_target_properties(nbdkit_plugin PROPERTIES PREFIX "" OUTPUT_NAME nbdkit-softdpu-plugin)
target_include_directories(nbdkit_plugin SYSTEM PRIVATE ${NBDKIT_INCLUDE_DIRS})
target_compile_definitions(nbdkit_plugin PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(nbdkit_plugin PRIVATE nvmf_host)
softdpu_ship(nbdkit_plugin lib)
