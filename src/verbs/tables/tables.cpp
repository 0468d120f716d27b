// SPDX-License-Identifier: Apache-2.0
#include "verbs/tables/tables.hpp"

#include "verbs/device/entry.hpp"
#include "verbs/sysfs/view.hpp"

namespace softdpu::verbs {
namespace {

template <device::Trial trial>
void refuse_vendor_call(const char* function) {
  device::entry::status(function, [] {
    throw device::Refusal{
        EOPNOTSUPP,
        misuse(rules::verbs_call_is_standard,
               "this is a call of libmlx5, and the software device has no mlx5 hardware"),
        trial};
  });
}

}  // namespace
}  // namespace softdpu::verbs

const softdpu::verbs::Tables* softdpu_verbs_tables() {
  using namespace softdpu::verbs;
  static const Tables tables{software_verbs(),
                             software_cm(),
                             sysfs::redirect,
                             sysfs::has_interface,
                             refuse_vendor_call<device::Trial::no>,
                             refuse_vendor_call<device::Trial::of_vendor_device>};
  return &tables;
}
