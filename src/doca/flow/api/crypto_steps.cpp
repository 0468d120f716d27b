// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/crypto_steps.hpp"

#include "doca/flow/api/resource_configs.hpp"
#include "doca/flow/crypto/esp.hpp"
#include "doca/flow/crypto/psp.hpp"

namespace softdpu::flow {
namespace {

using Mode = CryptoHeaders::Mode;

std::pair<Mode, bool> mode_of(const doca_flow_crypto_encap_action& action) {
  switch (number_in(action.net_type)) {
    case DOCA_FLOW_CRYPTO_HEADER_ESP_TUNNEL: return {Mode::tunnel, false};
    case DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4:
    case DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV6: return {Mode::transport, false};
    case DOCA_FLOW_CRYPTO_HEADER_UDP_ESP_OVER_IPV4:
    case DOCA_FLOW_CRYPTO_HEADER_UDP_ESP_OVER_IPV6: return {Mode::transport_over_udp, false};
    case DOCA_FLOW_CRYPTO_HEADER_PSP_TUNNEL: return {Mode::tunnel, true};
    case DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV4:
    case DOCA_FLOW_CRYPTO_HEADER_PSP_OVER_IPV6: return {Mode::transport_over_udp, true};
    case DOCA_FLOW_CRYPTO_HEADER_NON_ESP_MARKER: return {Mode::marker, false};
    case DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_LAN:
      refuse(rules::flow_feature_exists, "softdpu has no ESP_OVER_LAN");
    default:
      refuse(rules::flow_value_is_valid, "the crypto header's type is {}",
             number_in(action.net_type));
  }
}

CryptoHeaders crypto_headers_of(const doca_flow_crypto_encap_action& pipe,
                                const doca_flow_crypto_encap_action& entry) {
  const auto [mode, is_psp] = mode_of(pipe);
  const size_t size = completed(pipe.data_size, entry.data_size),
               icv_size = mode == Mode::marker ? 0 : completed(pipe.icv_size, entry.icv_size);
  if (mode != Mode::marker && icv_size != psp_icv_size &&
      (is_psp || (icv_size != 8 && icv_size != 12)))
    refuse(rules::flow_value_is_valid, "the ICV has {} bytes, but must have {}", icv_size,
           is_psp ? "16" : "8, 12 or 16");
  const bool adds = pipe.action_type == DOCA_FLOW_CRYPTO_REFORMAT_ENCAP;
  const size_t least = mode == Mode::marker      ? 0
                       : !adds                   ? (mode == Mode::tunnel && size != 0 ? 14 : 0)
                       : mode == Mode::tunnel    ? 14 + 20 + esp_header_size
                       : mode == Mode::transport ? esp_header_size
                                                 : 8 + esp_header_size;
  require_within("the size of the crypto header", size, least, DOCA_FLOW_CRYPTO_HEADER_LEN_MAX);
  const bool is_open = std::all_of(pipe.encap_data, pipe.encap_data + size, is_left_open<uint8_t>);
  const uint8_t* const bytes = is_open ? entry.encap_data : pipe.encap_data;
  return {mode, is_psp, icv_size, {bytes, bytes + size}};
}

bool reformats(const doca_flow_crypto& pipe, doca_flow_crypto_encap_action_type how) {
  return pipe.has_crypto_encap && pipe.crypto_encap.action_type == how;
}

bool is_psp(const doca_flow_crypto& pipe) {
  return pipe.crypto.resource_type == DOCA_FLOW_CRYPTO_RESOURCE_PSP;
}

std::shared_ptr<Resource> keys_for(Port& port, const doca_flow_crypto& pipe,
                                   const doca_flow_crypto& entry) {
  return shared_resource(port, is_psp(pipe) ? ResourceType::psp : ResourceType::ipsec_sa,
                         completed(pipe.crypto.crypto_id, entry.crypto.crypto_id));
}

wire::Octets key_of(const doca_flow_crypto_key_cfg& config) {
  if (!config.key) refuse(rules::flow_value_is_valid, "the key is NULL");
  return {reinterpret_cast<const uint8_t*>(config.key), key_size_of(config.key_type)};
}

}  // namespace

void check_crypto(const doca_flow_crypto& pipe) {
  require_within("the crypto action", number_in(pipe.crypto.action_type), 0,
                 DOCA_FLOW_CRYPTO_ACTION_DECRYPT);
  if (pipe.crypto.action_type != DOCA_FLOW_CRYPTO_ACTION_NONE)
    require_within("the type of crypto resource", number_in(pipe.crypto.resource_type),
                   DOCA_FLOW_CRYPTO_RESOURCE_IPSEC_SA, DOCA_FLOW_CRYPTO_RESOURCE_PSP);
  if (!pipe.has_crypto_encap) return;
  require_within("the crypto encap action", number_in(pipe.crypto_encap.action_type), 0,
                 DOCA_FLOW_CRYPTO_REFORMAT_DECAP);
  if (pipe.crypto_encap.action_type != DOCA_FLOW_CRYPTO_REFORMAT_NONE) mode_of(pipe.crypto_encap);
}

void add_decryption(Program& program, Port& port, const doca_flow_crypto& pipe,
                    const doca_flow_crypto& entry) {
  if (pipe.crypto.action_type == DOCA_FLOW_CRYPTO_ACTION_DECRYPT)
    program.steps.push_back(is_psp(pipe)
                                ? Step(step::DecryptPsp{port.psp_receiver()})
                                : step::DecryptEsp{keys_for(port, pipe, entry),
                                                   pipe.crypto.ipsec_sa.sn_en && port.numbers_esp});
  if (reformats(pipe, DOCA_FLOW_CRYPTO_REFORMAT_DECAP))
    program.steps.emplace_back(
        step::RemoveCryptoHeaders{crypto_headers_of(pipe.crypto_encap, entry.crypto_encap)});
}

void add_encryption(Program& program, Port& port, const doca_flow_crypto& pipe,
                    const doca_flow_crypto& entry) {
  if (reformats(pipe, DOCA_FLOW_CRYPTO_REFORMAT_ENCAP))
    program.steps.emplace_back(
        step::AddCryptoHeaders{crypto_headers_of(pipe.crypto_encap, entry.crypto_encap)});
  if (pipe.crypto.action_type == DOCA_FLOW_CRYPTO_ACTION_ENCRYPT)
    program.steps.emplace_back(
        step::Encrypt{keys_for(port, pipe, entry), pipe.crypto.ipsec_sa.sn_en && port.numbers_esp});
}

size_t key_size_of(const doca_flow_crypto_key_type& type) {
  require_within("the type of key", number_in(type), 0, DOCA_FLOW_CRYPTO_KEY_256);
  return type == DOCA_FLOW_CRYPTO_KEY_128 ? 16 : 32;
}

Resource resource_of(const doca_flow_resource_ipsec_sa_cfg& config) {
  require_within("the ICV's length", number_in(config.icv_len), 0, DOCA_FLOW_CRYPTO_ICV_LENGTH_16);
  require_within("the window's size", number_in(config.win_size), 0,
                 DOCA_FLOW_CRYPTO_REPLAY_WIN_SIZE_256);
  if (!config.esn_en) require_within("the first sequence number", config.sn_initial, 0, UINT32_MAX);
  return {
      .esp = std::make_shared<SecurityAssociation>(
          key_of(config.key_cfg),
          SecurityAssociation::Shape{config.salt, config.implicit_iv,
                                     8 + size_t{4} * config.icv_len, size_t{32} << config.win_size,
                                     config.esn_en, config.sn_initial, config.lifetime_threshold})};
}

Resource resource_of(const doca_flow_resource_psp_cfg& config) {
  return {.psp = std::make_shared<PspSender>(key_of(config.key_cfg))};
}

}  // namespace softdpu::flow
