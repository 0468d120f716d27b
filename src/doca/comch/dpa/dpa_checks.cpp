// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/dpa_checks.hpp"

#include <bit>

#include "doca/comch/dpa/dpa_rules.hpp"
#include "doca/comch/rules.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::comch {

Result<uint32_t> rounded_count(const char* what, uint32_t wanted, uint32_t most) {
  if (wanted != 0 && wanted <= most) return std::bit_ceil(wanted);
  return misuse(rules::comch_setting_fits, "{} {}; there may be 1 to {}", wanted, what, most);
}

Result<dpa::Home> home_of(const core::Context& endpoint) {
  if (endpoint.on_dpa()) return static_cast<const dpa::Context*>(endpoint.dpa())->home();
  return misuse(rules::comch_path_is_on_dpa, "{} is on the CPU", endpoint.name());
}

Status require_same_base(const core::Context& endpoint, const dpa::Completion& completion) {
  const Result<dpa::Home> home = home_of(endpoint);
  SOFTDPU_TRY(home);
  if (home->base == completion.home().base) return {};
  return misuse(rules::dpa_same_base,
                "{} and the completion context belong to different base contexts", endpoint.name());
}

}  // namespace softdpu::comch
