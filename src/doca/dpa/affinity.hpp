// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "doca/dpa/resource.hpp"

namespace softdpu::dpa {

/// A doca_dpa_eu_affinity. Execution units are checked, but do not limit what runs at once.
class Affinity final : public Resource {
 public:
  static constexpr Kind kind{"DPA affinity", &Resource::kind};

  /// How many execution units programs may use.
  static uint32_t available_units();

  explicit Affinity(Context& context) : Resource(kind, context) {}

  Status set(uint32_t unit);
  void clear() { unit_.reset(); }
  Result<uint32_t> get() const;
  std::optional<uint32_t> unit() const { return unit_; }
  Status prepare_destroy() const { return require_context(); }

 private:
  std::optional<uint32_t> unit_;
};

}  // namespace softdpu::dpa
