/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: IPsec and PSP, with AES-GCM.
 */
#ifndef DOCA_FLOW_CRYPTO_H_
#define DOCA_FLOW_CRYPTO_H_

#include <doca_error.h>
#include <doca_flow_net.h>

SOFTDPU_BEGIN_C

struct doca_flow_crypto_psp_spi_key_bulk;
struct doca_flow_port;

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

/** An IPsec SA. `salt` is a number, whose most significant byte comes first in the nonce. */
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

/**
 * Adds or removes the ESP or PSP headers and trailer around a payload that is not encrypted. A pipe
 * leaves `encap_data` to its entries by filling it with 0xff.
 */
struct doca_flow_crypto_encap_action {
  enum doca_flow_crypto_encap_action_type action_type;
  enum doca_flow_crypto_encap_net_type net_type;
  uint16_t icv_size;
  uint16_t data_size;
  uint8_t encap_data[DOCA_FLOW_CRYPTO_HEADER_LEN_MAX];
};

/**
 * Encrypts or decrypts a frame. With `sn_en`, the SA numbers the frames that it encrypts, and
 * checks the frames that it decrypts for replays.
 */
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

/**
 * Brings a card's record of IPsec sequence numbers up to date. softdpu's record is always current,
 * so this does nothing and returns -1, which means that no resources are left to handle.
 */
DOCA_EXPERIMENTAL int doca_flow_crypto_ipsec_resource_handle(struct doca_flow_port* port,
                                                             uint64_t quota,
                                                             uint32_t max_processed_resources);

/**
 * Tells one of the library's IPsec SAs the latest sequence number. Use it when the program tracks
 * sequence numbers itself: the SA works out the high 32 bits of each frame's extended sequence
 * number from this value. An SA that has numbered frames, or checked them for replay, ignores a
 * number below its own.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the SA is not configured, or under
 * DOCA_FLOW_RESOURCE_MODE_PORT. Returns DOCA_ERROR_BAD_STATE before doca_flow_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_crypto_ipsec_update_sn(uint32_t shared_res_id,
                                                                uint64_t sequence_number);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Tells one of the port's IPsec SAs the latest sequence number. Use it when the program tracks
 * sequence numbers itself: the SA works out the high 32 bits of each frame's extended sequence
 * number from this value. An SA that has numbered frames, or checked them for replay, ignores a
 * number below its own.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the SA is not configured, or under
 * DOCA_FLOW_RESOURCE_MODE_SYSTEM.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_crypto_ipsec_update_sn(struct doca_flow_port* port,
                                                                     uint32_t shared_res_id,
                                                                     uint64_t sequence_number);
#endif

/**
 * Gives the port a new random PSP master key, from which later SPIs take their keys. The SPIs of
 * the previous master key still decrypt until the next rotation.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_crypto_psp_master_key_rotate(struct doca_flow_port* port);

/**
 * Allocates a bulk with room for `nr_spi_keys` PSP SPIs and their keys, which
 * doca_flow_crypto_psp_spi_key_bulk_generate() fills. The caller frees it with
 * doca_flow_crypto_psp_spi_key_bulk_free().
 *
 * Returns DOCA_ERROR_INVALID_VALUE for an unknown key type, or unless the number is from 1 to
 * 1,048,576.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_crypto_psp_spi_key_bulk_alloc(
    struct doca_flow_port* port, enum doca_flow_crypto_key_type key_type, uint32_t nr_spi_keys,
    struct doca_flow_crypto_psp_spi_key_bulk** spi_key_bulk);

/**
 * Fills a bulk with new SPIs, each with the key under which the bulk's port decrypts it.
 *
 * Returns DOCA_ERROR_EMPTY if the master key has no SPIs left, and must be rotated. Returns
 * DOCA_ERROR_INVALID_VALUE if the port has stopped.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_crypto_psp_spi_key_bulk_generate(struct doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk);

/**
 * Copies one SPI, in host byte order, and its key out of a bulk. `key` needs room for 16 or 32
 * bytes, as the bulk's key type says. Returns DOCA_ERROR_INVALID_VALUE if `spi_key_idx` is out of
 * range.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_crypto_psp_spi_key_bulk_get(struct doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk,
                                      uint32_t spi_key_idx, uint32_t* spi, uint32_t* key);

/**
 * Overwrites one key of a bulk with zeros, and leaves its SPI. Returns DOCA_ERROR_INVALID_VALUE if
 * `spi_key_idx` is out of range.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_crypto_psp_spi_key_wipe(
    struct doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk, uint32_t spi_key_idx);

/** Overwrites all the SPIs and keys of a bulk with zeros. The bulk can be filled again. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_crypto_psp_spi_key_bulk_clear(struct doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk);

/** Overwrites the keys of a bulk with zeros, and frees the bulk. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_crypto_psp_spi_key_bulk_free(struct doca_flow_crypto_psp_spi_key_bulk* spi_key_bulk);

SOFTDPU_END_C

#endif
