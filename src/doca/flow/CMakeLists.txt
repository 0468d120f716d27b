softdpu_doca_library(flow HEADERS
  doca_flow.h doca_flow_net.h doca_flow_crypto.h doca_flow_definitions.h doca_flow_tune_server.h)
