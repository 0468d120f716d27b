# SPDX-License-Identifier: Apache-2.0
# These are loaded as an engine is created, so the build needs only their headers.
pkg_check_modules(ENGINES REQUIRED libisal liblz4 libxxhash libcrypto>=3)
add_library(softdpu_engine_headers INTERFACE)
target_include_directories(softdpu_engine_headers SYSTEM INTERFACE ${ENGINES_INCLUDE_DIRS})
softdpu_layer(doca_accelerator softdpu_engine_headers ${CMAKE_DL_LIBS})
