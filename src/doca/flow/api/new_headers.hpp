// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/actions/reformat.hpp"
#include "doca/flow/api/members.hpp"

/// Makes the bytes of an encapsulation or decapsulation. Whatever is all ones in `pipe` comes from
/// `entry`. They throw Failure for a header that we cannot make.
namespace softdpu::flow {

NewHeaders headers_of(const doca_flow_resource_encap_cfg& pipe,
                      const doca_flow_resource_encap_cfg& entry);
NewHeaders headers_of(const doca_flow_resource_decap_cfg& pipe,
                      const doca_flow_resource_decap_cfg& entry);

}  // namespace softdpu::flow
