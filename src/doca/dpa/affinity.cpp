// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/affinity.hpp"

#include <algorithm>

#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {

uint32_t Affinity::available_units() {
  return limits::cores.value() * limits::eus_per_core.value();
}

Status Affinity::set(uint32_t unit) {
  // A card has more units than it offers; naming one of those fails only when the thread starts.
  constexpr uint32_t nominal_units = 256;
  const uint32_t units = std::max(nominal_units, available_units());
  SOFTDPU_TRY(require_in_range("the execution unit", unit, 0, units - 1));
  unit_ = unit;
  return {};
}

Result<uint32_t> Affinity::get() const {
  if (unit_) return *unit_;
  return misuse(rules::dpa_eu_is_set, "{} names no execution unit", name());
}

}  // namespace softdpu::dpa
