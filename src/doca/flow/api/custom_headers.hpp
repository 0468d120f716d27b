// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/match/field.hpp"
#include "profile/profile.hpp"
#include "wire/custom_headers.hpp"

/// What the rest of Flow needs of the graphs and samplers that a program has made.
namespace softdpu::flow {

/// Needs the hub's lock.
wire::CustomHeaders headers_bound_to(const DeviceInfo& function);

/// For a name such as "custom.sampler0" or "custom.sampler0_valid", if there is such a sampler.
std::optional<Field> sampled_field(std::string_view name);

}  // namespace softdpu::flow
