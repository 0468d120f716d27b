# SPDX-License-Identifier: Apache-2.0
# Programs that link only doca_compress call liblz4 too. The soname needs no development package.
softdpu_doca_library(compress HEADERS doca_compress.h LINKS softdpu_engine_headers
  PASSES_ON :liblz4.so.1)
