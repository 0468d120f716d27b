// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/object.hpp"

namespace softdpu::sta {

/// Gives an event from the engine a handle, for the length of the program's callback.
template <class Facts>
struct Event final : Object, Facts {
  using Facts::kind;
  explicit Event(const Facts& facts) : Object(kind), Facts(facts) {}
};

/// The program's callback for one kind of event, if it has registered one.
template <class Opaque>
struct Listener {
  using Callback = void (*)(const Opaque*, doca_data);

  /// Says whether there was a callback to run.
  template <class Facts>
  bool tell(const Facts& facts) const {
    if (!callback) return false;
    const Event<Facts> event(facts);
    callback(event.template handle_as<const Opaque*>(), user_data);
    return true;
  }

  Callback callback = nullptr;
  doca_data user_data{};
};

}  // namespace softdpu::sta
