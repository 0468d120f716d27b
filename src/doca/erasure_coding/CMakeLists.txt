# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(erasure_coding HEADERS doca_erasure_coding.h LINKS softdpu_engine_headers)
