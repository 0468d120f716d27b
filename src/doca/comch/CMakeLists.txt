# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(comch
  HEADERS doca_comch.h doca_comch_consumer.h doca_comch_msgq.h doca_comch_producer.h)
