// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"rxq_max_burst_size", ask<doca_eth_rxq_cap_get_max_burst_size>},
{"rxq_max_packet_size", ask<doca_eth_rxq_cap_get_max_packet_size>},
{"rxq_max_recv_buf_list_len", ask<doca_eth_rxq_cap_get_max_recv_buf_list_len>},
{"txq_max_send_buf_list_len", ask<doca_eth_txq_cap_get_max_send_buf_list_len>},
{"txq_max_lso_msg_size", ask<doca_eth_txq_cap_get_max_lso_msg_size>},
{"txq_l3_chksum_offload", ask<doca_eth_txq_cap_is_l3_chksum_offload_supported>},
{"txq_l4_chksum_offload", ask<doca_eth_txq_cap_is_l4_chksum_offload_supported>},
