# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(flow LINKS softdpu_engine_headers HEADERS
  doca_flow.h doca_flow_net.h doca_flow_crypto.h doca_flow_ct.h doca_flow_custom_header.h
  doca_flow_custom_header_graph.h doca_flow_definitions.h doca_flow_tune_server.h)
