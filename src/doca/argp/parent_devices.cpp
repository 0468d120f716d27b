// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/parent_devices.hpp"

#include <vector>

#include "base/api/object.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::argp {
namespace {

/// One entry for each time that a device was opened.
std::vector<doca_dev*>& parent_devices() {
  static Immortal<std::vector<doca_dev*>> all;
  return *all;
}

/// Runs after the program's own clean-up, and before leaks are reported.
[[gnu::destructor]] void close_parent_devices() {
  if (in_signal_handler()) return;
  for (doca_dev* parent : parent_devices()) {
    if (handles::slot_holding(to_handle(parent))) doca_dev_close(parent);
  }
}

}  // namespace

void close_at_exit(doca_dev* parent) { parent_devices().push_back(parent); }

}  // namespace softdpu::argp
