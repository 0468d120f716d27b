// SPDX-License-Identifier: Apache-2.0
#include "verbs/tables/tables.hpp"

#include "verbs/device/context.hpp"
#include "verbs/device/entry.hpp"
#include "verbs/sysfs/view.hpp"

namespace softdpu::verbs {
namespace {

Status vendor_call() {
  return misuse(rules::verbs_call_is_standard,
                "this is a call of libmlx5, and the software device has no mlx5 hardware");
}

void refuse_vendor_call(const char* function) {
  device::entry::status(function, [] { throw device::Refusal{EOPNOTSUPP, vendor_call()}; });
}

void refuse_vendor_device(const char* function) {
  if (device::Context::has_been_opened.load(std::memory_order_relaxed)) return;
  device::entry::status(function, [] { throw device::Refusal{EOPNOTSUPP, vendor_call(), true}; });
}

}  // namespace
}  // namespace softdpu::verbs

const softdpu::verbs::Tables* softdpu_verbs_tables() {
  using namespace softdpu::verbs;
  static const Tables tables{software_verbs(),     software_cm(),      sysfs::redirect,
                             sysfs::has_interface, refuse_vendor_call, refuse_vendor_device};
  return &tables;
}
