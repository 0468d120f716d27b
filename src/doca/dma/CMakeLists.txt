# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(dma HEADERS doca_dma.h)
