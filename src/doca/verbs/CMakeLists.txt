# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(verbs HEADERS doca_verbs.h doca_verbs_bridge.h SINCE 1)
