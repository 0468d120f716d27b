/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: the matches, actions, forwards, monitors and resources that describe a pipe and its
 * entries. Programs include doca_flow.h.
 */
#ifndef SOFTDPU_FLOW_TYPES_H_
#define SOFTDPU_FLOW_TYPES_H_

#include <doca_flow_crypto.h>
#include <doca_flow_net.h>

SOFTDPU_BEGIN_C

#define DOCA_FLOW_META_SCRATCH_PAD_MAX 10
#define DOCA_FLOW_META_MAX ((DOCA_FLOW_META_SCRATCH_PAD_MAX + 1) * 4)
#define DOCA_FLOW_MAX_ENTRY_ACTIONS_MEM_SIZE (128)
#define DOCA_FLOW_VLAN_MAX 2
#define DOCA_FLOW_PSP_DECRYPTION_ID UINT32_MAX

struct doca_flow_pipe;
struct doca_flow_target;

enum doca_flow_l2_meta {
  DOCA_FLOW_L2_META_NO_VLAN = 0,
  DOCA_FLOW_L2_META_MULTI_VLAN,
  DOCA_FLOW_L2_META_SINGLE_VLAN,
  DOCA_FLOW_L2_META_CUSTOM_VLAN,
};
enum doca_flow_l3_meta {
  DOCA_FLOW_L3_META_NONE = 0,
  DOCA_FLOW_L3_META_IPV4,
  DOCA_FLOW_L3_META_IPV6
};
enum doca_flow_l4_meta {
  DOCA_FLOW_L4_META_NONE = 0,
  DOCA_FLOW_L4_META_TCP,
  DOCA_FLOW_L4_META_UDP,
  DOCA_FLOW_L4_META_ICMP,
  DOCA_FLOW_L4_META_ESP,
};
enum doca_flow_crypto_syndrome {
  DOCA_FLOW_CRYPTO_SYNDROME_OK,
  DOCA_FLOW_CRYPTO_SYNDROME_ICV_FAIL,
  DOCA_FLOW_CRYPTO_SYNDROME_BAD_TRAILER,
};
enum __attribute__((__packed__)) doca_flow_meter_color {
  DOCA_FLOW_METER_COLOR_RED = 0,
  DOCA_FLOW_METER_COLOR_YELLOW,
  DOCA_FLOW_METER_COLOR_GREEN,
};
enum doca_flow_l2_valid_header {
  DOCA_FLOW_L2_VALID_HEADER_VLAN_0 = 1 << 0,
  DOCA_FLOW_L2_VALID_HEADER_VLAN_1 = 1 << 1,
};
enum doca_flow_match_tcp_flags {
  DOCA_FLOW_MATCH_TCP_FLAG_FIN = 1 << 0,
  DOCA_FLOW_MATCH_TCP_FLAG_SYN = 1 << 1,
  DOCA_FLOW_MATCH_TCP_FLAG_RST = 1 << 2,
  DOCA_FLOW_MATCH_TCP_FLAG_PSH = 1 << 3,
  DOCA_FLOW_MATCH_TCP_FLAG_ACK = 1 << 4,
  DOCA_FLOW_MATCH_TCP_FLAG_URG = 1 << 5,
  DOCA_FLOW_MATCH_TCP_FLAG_ECE = 1 << 6,
  DOCA_FLOW_MATCH_TCP_FLAG_CWR = 1 << 7,
};

/** Words that travel with a frame from pipe to pipe. They start at zero. */
struct doca_flow_meta {
  doca_be32_t pkt_meta; /**< The program gets this one with the frame, in host order. */
  doca_be32_t u32[DOCA_FLOW_META_SCRATCH_PAD_MAX];
  doca_be32_t mark;
};

/**
 * What the parser found in a frame. Match these fields to test for a protocol; a header's
 * selectors, such as `l3_type`, match nothing.
 */
struct doca_flow_parser_meta {
  uint16_t port_id; /**< Where the frame came from: a Flow port id, in host order. */
  doca_be16_t random;
  uint8_t ipsec_syndrome;
  uint8_t ipsec_ar_syndrome;
  uint8_t psp_syndrome;
  enum doca_flow_meter_color meter_color;
  enum doca_flow_l2_meta outer_l2_type;
  enum doca_flow_l3_meta outer_l3_type;
  enum doca_flow_l4_meta outer_l4_type;
  enum doca_flow_l2_meta inner_l2_type;
  enum doca_flow_l3_meta inner_l3_type;
  enum doca_flow_l4_meta inner_l4_type;
  uint8_t outer_ip_fragmented;
  uint8_t inner_ip_fragmented;
  uint8_t outer_l3_ok;
  uint8_t outer_ip4_checksum_ok;
  uint8_t outer_l4_ok;
  uint8_t outer_l4_checksum_ok;
  uint8_t inner_l3_ok;
  uint8_t inner_ip4_checksum_ok;
  uint8_t inner_l4_ok;
  uint8_t inner_l4_checksum_ok;
};

/**
 * The headers of one layer of a frame. `l3_type` and `l4_type_ext` are selectors: they say which
 * member of each union is meant.
 */
struct doca_flow_header_format {
  struct doca_flow_header_eth eth;
  uint16_t l2_valid_headers;
  struct doca_flow_header_eth_vlan eth_vlan[DOCA_FLOW_VLAN_MAX];
  enum doca_flow_l3_type l3_type;
  union {
    struct doca_flow_header_ip4 ip4;
    struct doca_flow_header_ip6 ip6;
  };
  enum doca_flow_l4_type_ext l4_type_ext;
  union {
    struct doca_flow_header_icmp icmp;
    struct doca_flow_header_udp udp;
    struct doca_flow_header_tcp tcp;
    struct doca_flow_header_l4_port transport;
    struct doca_flow_header_roce_v2 roce_v2;
  };
};

/**
 * The fields to match. In a pipe's match with no mask, a field of zero is ignored, a field of all
 * ones comes from each entry, and any other value is constant.
 */
struct doca_flow_match {
  uint32_t flags;
  struct doca_flow_meta meta;
  struct doca_flow_parser_meta parser_meta;
  struct doca_flow_header_format outer;
  struct doca_flow_tun tun;
  struct doca_flow_header_format inner;
};

/** Part of a field, which is named like "outer.ipv4.ttl". The offset counts from its lowest bit. */
struct doca_flow_desc_field {
  const char* field_string;
  uint32_t bit_offset;
};

enum doca_flow_compare_op {
  DOCA_FLOW_COMPARE_EQ,
  DOCA_FLOW_COMPARE_NE,
  DOCA_FLOW_COMPARE_LT,
  DOCA_FLOW_COMPARE_LE,
  DOCA_FLOW_COMPARE_GT,
  DOCA_FLOW_COMPARE_GE,
};

/**
 * A comparison of the field `a` with the field `b`. If `b` has no name, `a` is compared with the
 * value that the entry's match has for `a`.
 */
struct doca_flow_match_condition {
  enum doca_flow_compare_op operation;
  union {
    struct {
      struct doca_flow_desc_field a;
      struct doca_flow_desc_field b;
      uint32_t width;
    } field_op;
  };
};

enum doca_flow_resource_type {
  DOCA_FLOW_RESOURCE_TYPE_NONE,
  DOCA_FLOW_RESOURCE_TYPE_SHARED,
  DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
};

struct doca_flow_encap_action {
  struct doca_flow_header_format outer;
  struct doca_flow_tun tun;
};

/** With `is_l2`, the frame keeps its Ethernet header inside the tunnel. */
struct doca_flow_resource_encap_cfg {
  bool is_l2;
  struct doca_flow_encap_action encap;
};

/** Without `is_l2`, the inner packet is given this Ethernet header. */
struct doca_flow_resource_decap_cfg {
  bool is_l2;
  struct doca_flow_header_eth eth;
  uint16_t l2_valid_headers;
  struct doca_flow_header_eth_vlan eth_vlan[DOCA_FLOW_VLAN_MAX];
};

enum doca_flow_push_action_type { DOCA_FLOW_PUSH_ACTION_VLAN };

struct doca_flow_push_vlan_action {
  doca_be16_t eth_type;
  struct doca_flow_header_eth_vlan vlan_hdr;
};

struct doca_flow_push_action {
  enum doca_flow_push_action_type type;
  union {
    struct doca_flow_push_vlan_action vlan;
  };
};

struct doca_flow_nat64_action {
  enum doca_flow_l3_type original_l3_type;
};

/**
 * The changes to make to a frame. In a pipe's actions with no mask, a field of zero is left alone,
 * a field of all ones is set to each entry's value, and any other value is set as it stands.
 *
 * The order is: decrypt, decapsulate, pop, set fields, run the descriptors, push, NAT64,
 * encapsulate, encrypt.
 */
struct doca_flow_actions {
  uint8_t SOFTDPU_BEFORE_3_2(action_idx);
  uint32_t flags;
  enum doca_flow_resource_type decap_type;
  union {
    struct doca_flow_resource_decap_cfg decap_cfg;
    uint32_t shared_decap_id;
  };
  bool pop_vlan;
  struct doca_flow_meta meta;
  struct doca_flow_parser_meta parser_meta;
  struct doca_flow_header_format outer;
  struct doca_flow_tun tun;
  enum doca_flow_resource_type encap_type;
  union {
    struct doca_flow_resource_encap_cfg encap_cfg;
    uint32_t shared_encap_id;
  };
  bool has_push;
  struct doca_flow_push_action push;
  struct doca_flow_nat64_action nat64;
  bool has_crypto_encap;
  struct doca_flow_crypto_encap_action crypto_encap;
  struct doca_flow_crypto_action crypto;
};

enum doca_flow_action_type {
  DOCA_FLOW_ACTION_AUTO = 0,
  DOCA_FLOW_ACTION_ADD,
  DOCA_FLOW_ACTION_COPY
};

/**
 * An action that copies or adds one field to another. An addition whose `src` has no name adds the
 * value that the actions have for `dst`.
 */
struct doca_flow_action_desc {
  enum doca_flow_action_type type;
  union {
    struct {
      struct doca_flow_desc_field src;
      struct doca_flow_desc_field dst;
      uint32_t width;
    } field_op;
  };
};

struct doca_flow_action_descs {
  uint8_t nb_action_desc;
  struct doca_flow_action_desc* desc_array;
};

enum doca_rss_type {
  DOCA_FLOW_RSS_IPV4 = 1 << 0,
  DOCA_FLOW_RSS_IPV6 = 1 << 1,
  DOCA_FLOW_RSS_UDP = 1 << 2,
  DOCA_FLOW_RSS_TCP = 1 << 3,
  DOCA_FLOW_RSS_ESP = 1 << 4,
  DOCA_FLOW_RSS_IPV4_SRC = 1 << 5,
  DOCA_FLOW_RSS_IPV4_DST = 1 << 6,
  DOCA_FLOW_RSS_IPV6_SRC = 1 << 7,
  DOCA_FLOW_RSS_IPV6_DST = 1 << 8,
  DOCA_FLOW_RSS_UDP_SRC = 1 << 9,
  DOCA_FLOW_RSS_UDP_DST = 1 << 10,
  DOCA_FLOW_RSS_TCP_SRC = 1 << 11,
  DOCA_FLOW_RSS_TCP_DST = 1 << 12,
};
enum doca_flow_rss_hash_function {
  DOCA_FLOW_RSS_HASH_FUNCTION_TOEPLITZ,
  DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ,
};

struct doca_flow_resource_rss_cfg {
  uint32_t outer_flags;
  uint32_t inner_flags;
  uint16_t* queues_array;
  int nr_queues;
  enum doca_flow_rss_hash_function rss_hash_func;
};

enum doca_flow_pipe_hash_map_algorithm {
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_HASH = 1 << 0,
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_RANDOM = 1 << 1,
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_IDENTITY = 1 << 2,
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_ROUND_ROBIN = 1 << 3,
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_FLOODING = 1 << 4,
  DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_SELECT_ENABLED = 1 << 5,
};
enum doca_flow_target_type { DOCA_FLOW_TARGET_KERNEL };
enum doca_flow_fwd_type {
  DOCA_FLOW_FWD_NONE = 0,
  DOCA_FLOW_FWD_RSS,
  DOCA_FLOW_FWD_PORT,
  DOCA_FLOW_FWD_PIPE,
  DOCA_FLOW_FWD_DROP,
  DOCA_FLOW_FWD_TARGET,
  DOCA_FLOW_FWD_ORDERED_LIST_PIPE,
  DOCA_FLOW_FWD_HASH_PIPE,
  DOCA_FLOW_FWD_CHANGEABLE = 100,
};

/**
 * Where a frame goes next. A pipe leaves the choice to its entries with DOCA_FLOW_FWD_CHANGEABLE,
 * with a NULL next pipe, or with an id of all ones.
 */
struct doca_flow_fwd {
  enum doca_flow_fwd_type type;
  union {
    struct {
      enum doca_flow_resource_type rss_type;
      union {
        struct doca_flow_resource_rss_cfg rss;
        uint32_t shared_rss_id;
      };
    };
    struct {
      uint16_t port_id;
    };
    struct {
      struct doca_flow_pipe* next_pipe;
    };
    struct {
      struct doca_flow_pipe* pipe;
      uint32_t idx;
    } ordered_list_pipe;
    struct {
      struct doca_flow_target* target;
    };
    struct {
      struct doca_flow_pipe* pipe;
      enum doca_flow_pipe_hash_map_algorithm algorithm;
    } hash_pipe;
  };
};

enum doca_flow_meter_algorithm_type {
  DOCA_FLOW_METER_ALGORITHM_TYPE_RFC2697,
  DOCA_FLOW_METER_ALGORITHM_TYPE_RFC2698,
  DOCA_FLOW_METER_ALGORITHM_TYPE_RFC4115,
};
enum doca_flow_meter_limit_type {
  DOCA_FLOW_METER_LIMIT_TYPE_BYTES = 0,
  DOCA_FLOW_METER_LIMIT_TYPE_PACKETS
};
enum doca_flow_meter_color_mode {
  DOCA_FLOW_METER_COLOR_MODE_BLIND = 0,
  DOCA_FLOW_METER_COLOR_MODE_AWARE
};

/** A shared meter. Rates are in bytes or packets a second, as `limit_type` says. */
struct doca_flow_resource_meter_cfg {
  enum doca_flow_meter_limit_type limit_type;
  enum doca_flow_meter_color_mode color_mode;
  enum doca_flow_meter_algorithm_type alg;
  uint64_t cir;
  uint64_t cbs;
  union {
    struct {
      uint64_t ebs;
    } rfc2697;
    struct {
      uint64_t pir;
      uint64_t pbs;
    } rfc2698;
    struct {
      uint64_t eir;
      uint64_t ebs;
    } rfc4115;
  };
};

struct doca_flow_mirror_target {
  bool has_encap;
  struct doca_flow_encap_action encap;
  struct doca_flow_fwd fwd;
};

/**
 * A shared mirror, which sends a copy of the frame to each target. The original frame goes on by
 * its entry's forward, or by `fwd` if the entry has none.
 */
struct doca_flow_resource_mirror_cfg {
  int nr_targets;
  struct doca_flow_mirror_target* target;
  struct doca_flow_fwd fwd;
};

struct doca_flow_shared_resource_cfg {
  union {
    struct doca_flow_resource_meter_cfg meter_cfg;
    struct doca_flow_resource_rss_cfg rss_cfg;
    struct doca_flow_resource_psp_cfg psp_cfg;
    struct doca_flow_resource_mirror_cfg SOFTDPU_BEFORE_3_2(mirror_cfg);
    struct doca_flow_resource_encap_cfg encap_cfg;
    struct doca_flow_resource_decap_cfg decap_cfg;
    struct doca_flow_resource_ipsec_sa_cfg ipsec_sa_cfg;
  };
};

/**
 * An entry's meter, counter and aging time. A non-shared meter drops red frames. A shared meter
 * only colours frames, for a later pipe to match.
 */
struct doca_flow_monitor {
  enum doca_flow_resource_type meter_type;
  union {
    struct {
      enum doca_flow_meter_limit_type limit_type;
      uint64_t cir;
      uint64_t cbs;
    } non_shared_meter;
    struct {
      uint32_t shared_meter_id;
      enum doca_flow_meter_color meter_init_color;
    } shared_meter;
  };
  enum doca_flow_resource_type counter_type;
  union {
    struct {
      uint32_t shared_counter_id;
    } shared_counter;
  };
  uint32_t SOFTDPU_BEFORE_3_2(shared_mirror_id); /**< 0 for none. */
  uint32_t aging_sec;
};

enum doca_flow_ordered_list_element_type {
  DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS,
  DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR,
  DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO,
  DOCA_FLOW_ORDERED_LIST_ELEMENT_NAT64,
};

struct doca_flow_crypto {
  bool has_crypto_encap;
  struct doca_flow_crypto_encap_action crypto_encap;
  struct doca_flow_crypto_action crypto;
};

struct doca_flow_ordered_list_element {
  enum doca_flow_ordered_list_element_type type;
  union {
    struct {
      struct doca_flow_actions* actions;
      struct doca_flow_actions* actions_mask;
      struct doca_flow_action_descs* action_descs;
    };
    struct doca_flow_monitor* monitor;
    struct doca_flow_crypto* crypto;
    struct doca_flow_nat64_action* nat64;
  };
};

/** Actions and monitors that run in order. `idx` identifies the list within its pipe. */
struct doca_flow_ordered_list {
  uint32_t idx;
  uint32_t size;
  struct doca_flow_ordered_list_element* elements;
};

struct doca_flow_resource_query {
  union {
    struct {
      uint64_t total_bytes;
      uint64_t total_pkts;
    } counter;
    struct {
      uint64_t current_sn;
    } ipsec_sa;
  };
};

enum doca_flow_parser_geneve_opt_mode {
  DOCA_FLOW_PARSER_GENEVE_OPT_MODE_IGNORE,
  DOCA_FLOW_PARSER_GENEVE_OPT_MODE_FIXED,
  DOCA_FLOW_PARSER_GENEVE_OPT_MODE_MATCHABLE,
};

struct doca_flow_parser_geneve_opt_cfg {
  enum doca_flow_parser_geneve_opt_mode match_on_class_mode;
  doca_be16_t option_class;
  uint8_t option_type;
  uint8_t option_len;
  doca_be32_t data_mask[DOCA_FLOW_GENEVE_DATA_OPTION_LEN_MAX];
};

struct doca_flow_entropy_format {
  enum doca_flow_l3_type l3_type;
  union {
    struct doca_flow_header_ip4 ip4;
    struct doca_flow_header_ip6 ip6;
  };
  enum doca_flow_l4_type_ext l4_type_ext;
  bool is_transport;
  struct doca_flow_header_l4_port transport;
};

SOFTDPU_END_C

#endif
