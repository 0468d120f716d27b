# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(eth
  HEADERS doca_eth_rxq.h doca_eth_rxq_cpu_data_path.h doca_eth_txq.h doca_eth_txq_cpu_data_path.h)
