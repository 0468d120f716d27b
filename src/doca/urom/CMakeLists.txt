# SPDX-License-Identifier: Apache-2.0
# The API takes a list and a CPU set from UCX's headers. Nothing here links UCX, but on a card
# libdoca_urom does, and plugins that link only it count on that.
softdpu_doca_library(urom HEADERS doca_urom.h doca_urom_plugin.h NEEDS UCX PASSES_ON ucp ucs)
if(UCX_FOUND)
  softdpu_add_subdirectories()
endif()
