if(NOT UCX_FOUND)
  return()
endif()
# The API takes a list and a CPU set from UCX's headers. Nothing here links UCX.
include_directories(SYSTEM ${UCX_INCLUDE_DIRS})
softdpu_layer(doca_urom)
softdpu_add_subdirectories()
