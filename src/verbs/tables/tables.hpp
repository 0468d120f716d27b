// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/cm_provider.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs {

/// What libsoftdpu_verbs.so forwards to: always the software device, so that no call can come back
/// to it through the system's libraries. Private to the two libraries, which are built together.
struct Tables {
  const Verbs& verbs;
  const Cm& cm;
  std::string (*redirect)(const char* path);  // these two are in sysfs/view.hpp
  bool (*has_interface)(const char* name);
  void (*refuse_vendor_call)(const char* function);
  /// The same, as a trial: see device/trials.hpp.
  void (*refuse_vendor_device)(const char* function);
};

}  // namespace softdpu::verbs

extern "C" [[gnu::visibility("default")]] const softdpu::verbs::Tables* softdpu_verbs_tables();
