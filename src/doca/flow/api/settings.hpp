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

inline void require_within(const char* name, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least || value > most)
    refuse(rules::flow_value_is_valid, "{} is {}, but must be from {} to {}", name, value, least,
           most);
}

template <class Enum>
ResourceType resource_type(const Enum& given) {
  require_within("the type of resource", number_in(given), 0, resource_names.size() - 1);
  return static_cast<ResourceType>(given);
}

}  // namespace softdpu::flow
