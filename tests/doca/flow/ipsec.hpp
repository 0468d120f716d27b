// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <numeric>

#include "fixture.hpp"

namespace softdpu::test {

struct Association {
  /// The key is 1, 2, 3 and so on.
  std::string key() const {
    std::string bytes(key_size, 0);
    std::iota(bytes.begin(), bytes.end(), 1);
    return bytes;
  }

  static constexpr uint32_t spi = 0x1234, salt = 0xa1b2c3d4;
  size_t key_size = 16;
  uint16_t icv_size = 16;
  bool has_extended_numbers = false;
  uint64_t first_number = 0;
  doca_flow_crypto_encap_net_type mode = DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4;
  std::string headers{};  // those that come before ESP's
};

class WithIpsec : public Flow {
 protected:
  static constexpr uint32_t sending_id = 0, receiving_id = 1;

  static void set_up(uint32_t id, const Association& association) {
    std::array<uint32_t, 8> key{};
    association.key().copy(reinterpret_cast<char*>(key.data()), sizeof key);
    doca_flow_shared_resource_cfg cfg{};
    cfg.ipsec_sa_cfg = {
        .key_cfg = {association.key_size == 16 ? DOCA_FLOW_CRYPTO_KEY_128
                                               : DOCA_FLOW_CRYPTO_KEY_256,
                    key.data()},
        .salt = Association::salt,
        .icv_len = static_cast<doca_flow_crypto_icv_len>(association.icv_size / 4 - 2),
        .win_size = DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_32,
        .esn_en = association.has_extended_numbers,
        .sn_initial = association.first_number};
    EXPECT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, id, &cfg));
  }

  static doca_flow_actions reformatting(doca_flow_crypto_encap_action_type how,
                                        doca_flow_crypto_encap_net_type mode, uint16_t icv_size,
                                        const std::string& bytes) {
    doca_flow_actions actions{
        .has_crypto_encap = true,
        .crypto_encap = {how, mode, icv_size, static_cast<uint16_t>(bytes.size())}};
    std::ranges::copy(bytes, actions.crypto_encap.encap_data);
    return actions;
  }

  static doca_flow_crypto_action with_sa(doca_flow_crypto_action_type how, uint32_t id) {
    return {how, DOCA_FLOW_CRYPTO_RESOURCE_IPSEC_SA, {{true}}, id};
  }

  /// The pipe leaves the header and the SA to its entry.
  doca_flow_pipe* encrypting(const Association& association) const {
    set_up(sending_id, association);
    const std::string header =
        association.headers + big_endian(Association::spi, 4) + std::string(12, 0);
    doca_flow_actions open = reformatting(DOCA_FLOW_CRYPTO_REFORMAT_ENCAP, association.mode,
                                          association.icv_size, std::string(header.size(), '\xff')),
                      given = reformatting(DOCA_FLOW_CRYPTO_REFORMAT_ENCAP, association.mode,
                                           association.icv_size, header);
    open.crypto = with_sa(DOCA_FLOW_CRYPTO_ACTION_ENCRYPT, UINT32_MAX);
    given.crypto.crypto_id = sending_id;
    doca_flow_pipe* const made = pipe({.actions = open});
    add(made, {}, given);
    return made;
  }

  /// Frames with a syndrome are counted in `bad_icv`, `bad_trailer` and `replayed`, and dropped.
  doca_flow_pipe* decrypting(const Association& association) {
    set_up(receiving_id, association);
    doca_flow_pipe* const unwrapping =
        filled({.actions = reformatting(DOCA_FLOW_CRYPTO_REFORMAT_DECAP, association.mode,
                                        association.icv_size, "")});
    doca_flow_pipe* const judging =
        pipe({.match = {.parser_meta = {.ipsec_syndrome = 0xff, .ipsec_ar_syndrome = 0xff}},
              .monitor = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED},
              .forward = {DOCA_FLOW_FWD_CHANGEABLE}});
    const doca_flow_fwd drop{DOCA_FLOW_FWD_DROP};
    add(judging, {}, {}, to_pipe(unwrapping));
    bad_icv = add(judging, {.parser_meta = {.ipsec_syndrome = DOCA_FLOW_CRYPTO_SYNDROME_ICV_FAIL}},
                  {}, drop);
    bad_trailer =
        add(judging, {.parser_meta = {.ipsec_syndrome = DOCA_FLOW_CRYPTO_SYNDROME_BAD_TRAILER}}, {},
            drop);
    replayed = add(judging, {.parser_meta = {.ipsec_ar_syndrome = 1}}, {}, drop);
    return filled({.actions = {.crypto = with_sa(DOCA_FLOW_CRYPTO_ACTION_DECRYPT, receiving_id)},
                   .forward = to_pipe(judging)});
  }

  doca_flow_pipe_entry *bad_icv = nullptr, *bad_trailer = nullptr, *replayed = nullptr;
};

}  // namespace softdpu::test
