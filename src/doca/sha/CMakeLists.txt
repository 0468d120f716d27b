# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(sha HEADERS doca_sha.h LINKS softdpu_engine_headers)
