// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/members.hpp"
#include "doca/flow/pipes/port.hpp"

/// The steps and resources of IPsec and PSP. Whatever is all ones in `pipe` comes from `entry`.
/// They need the hub's lock, and throw Failure.
namespace softdpu::flow {

inline doca_flow_crypto crypto_in(const doca_flow_actions& actions) {
  return {actions.has_crypto_encap, actions.crypto_encap, actions.crypto};
}

/// Refuses what no entry could mend.
void check_crypto(const doca_flow_crypto& pipe);
/// These come before an entry's other actions, and after them.
void add_decryption(Program& program, Port& port, const doca_flow_crypto& pipe,
                    const doca_flow_crypto& entry);
void add_encryption(Program& program, Port& port, const doca_flow_crypto& pipe,
                    const doca_flow_crypto& entry);

size_t key_size_of(const doca_flow_crypto_key_type& type);
Resource resource_of(const doca_flow_resource_ipsec_sa_cfg& config);
Resource resource_of(const doca_flow_resource_psp_cfg& config);

}  // namespace softdpu::flow
