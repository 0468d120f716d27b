// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {

/// A `*_cfg` of the API: settings behind a handle.
template <class Settings>
struct Config final : Object, Settings {
  static constexpr Kind kind{"Flow configuration"};

  static std::unique_ptr<Config> create() { return std::make_unique<Config>(); }
  Config() : Object(kind) {}
};

/// For the configurations that hold nothing.
struct NoSettings {};

/// Runs `change` on the settings behind the handle.
template <class Settings, class Opaque, class Change>
doca_error_t configure(Call function, Opaque* config, Change change) {
  return api::call(
      function, [&change](Config<Settings>& found) { return change(found); }, config);
}

template <class Settings, class Opaque, class Value>
doca_error_t set(Call function, Opaque* config, Value Settings::*member,
                 std::type_identity_t<Value> value) {
  return configure<Settings>(function, config,
                             [&](Settings& settings) { settings.*member = value; });
}

/// For a setting that means something only to a card.
template <class Settings, class Opaque>
doca_error_t accept(Call function, Opaque* config) {
  return configure<Settings>(function, config, [](Settings&) {});
}

/// In the order of that release's enums.
inline std::span<const ResourceType> resource_types_of(Release release) {
  using enum ResourceType;
  static constexpr std::array earlier{meter, counter, rss, mirror, psp, encap, decap, ipsec_sa};
  static constexpr std::array later{meter, counter, rss, psp, encap, decap, ipsec_sa};
  if (release < Release::v3_2) return earlier;
  return later;
}

template <class Enum>
ResourceType resource_type(const Enum& given, Release release = Library::get().settings.release) {
  const std::span<const ResourceType> types = resource_types_of(release);
  require_within("the type of resource", number_in(given), 0, types.size() - 1);
  return types[number_in(given)];
}

}  // namespace softdpu::flow
