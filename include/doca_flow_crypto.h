/* Flow: the types of the IPsec and PSP actions. A pipe that uses one is refused. */
#ifndef DOCA_FLOW_CRYPTO_H_
#define DOCA_FLOW_CRYPTO_H_

#include <doca_flow_net.h>

SOFTDPU_BEGIN_C

enum doca_flow_crypto_resource_type {
  DOCA_FLOW_CRYPTO_RESOURCE_NONE = 0,
  DOCA_FLOW_CRYPTO_RESOURCE_IPSEC_SA,
  DOCA_FLOW_CRYPTO_RESOURCE_PSP,
};
enum doca_flow_crypto_action_type {
  DOCA_FLOW_CRYPTO_ACTION_NONE = 0,
  DOCA_FLOW_CRYPTO_ACTION_ENCRYPT,
  DOCA_FLOW_CRYPTO_ACTION_DECRYPT,
};
enum doca_flow_crypto_encap_action_type {
  DOCA_FLOW_CRYPTO_REFORMAT_NONE = 0,
  DOCA_FLOW_CRYPTO_REFORMAT_ENCAP,
  DOCA_FLOW_CRYPTO_REFORMAT_DECAP,
};
enum doca_flow_crypto_encap_net_type {
  DOCA_FLOW_CRYPTO_HEADER_NONE = 0,
  DOCA_FLOW_CRYPTO_HEADER_ESP_TUNNEL,
  DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4,
  DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV6,
  DOCA_FLOW_CRYPTO_HEADER_UDP_ESP_OVER_IPV4,
  DOCA_FLOW_CRYPTO_HEADER_UDP_ESP_OVER_IPV6,
  DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_LAN,
  DOCA_FLOW_CRYPTO_HEADER_PSP_TUNNEL,
  DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV4,
  DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV6,
  DOCA_FLOW_CRYPTO_HEADER_NON_ESP_MARKER,
};
enum doca_flow_crypto_key_type { DOCA_FLOW_CRYPTO_KEY_128, DOCA_FLOW_CRYPTO_KEY_256 };
enum doca_flow_crypto_icv_len {
  DOCA_FLOW_CRYPTO_ICV_LENGTH_8,
  DOCA_FLOW_CRYPTO_ICV_LENGTH_12,
  DOCA_FLOW_CRYPTO_ICV_LENGTH_16,
};
enum doca_flow_crypto_replay_win_size {
  DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_32,
  DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_64,
  DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_128,
  DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_256,
};
enum doca_flow_crypto_sn_offload_type {
  DOCA_FLOW_CRYPTO_SN_OFFLOAD_INC,
  DOCA_FLOW_CRYPTO_SN_OFFLOAD_AR
};

struct doca_flow_crypto_key_cfg {
  enum doca_flow_crypto_key_type key_type;
  uint32_t* key;
};

struct doca_flow_resource_psp_cfg {
  struct doca_flow_crypto_key_cfg key_cfg;
};

struct doca_flow_resource_ipsec_sa_cfg {
  struct doca_flow_crypto_key_cfg key_cfg;
  uint32_t salt;
  uint64_t implicit_iv;
  enum doca_flow_crypto_icv_len icv_len;
  enum doca_flow_crypto_sn_offload_type sn_offload_type;
  enum doca_flow_crypto_replay_win_size win_size;
  bool esn_en;
  uint64_t sn_initial;
  uint32_t lifetime_threshold;
};

struct doca_flow_crypto_encap_action {
  enum doca_flow_crypto_encap_action_type action_type;
  enum doca_flow_crypto_encap_net_type net_type;
  uint16_t icv_size;
  uint16_t data_size;
  uint8_t encap_data[DOCA_FLOW_CRYPTO_HEADER_LEN_MAX];
};

struct doca_flow_crypto_action {
  enum doca_flow_crypto_action_type action_type;
  enum doca_flow_crypto_resource_type resource_type;
  union {
    struct {
      bool sn_en;
    } ipsec_sa;
  };
  uint32_t crypto_id;
};

SOFTDPU_END_C

#endif
