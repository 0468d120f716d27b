# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(aes_gcm HEADERS doca_aes_gcm.h LINKS softdpu_engine_headers)
