#include "verbs/tables/tables.hpp"

#include "verbs/device/entry.hpp"
#include "verbs/sysfs/view.hpp"

namespace softdpu::verbs {
namespace {

void refuse_vendor_call(const char* function) {
  device::entry::status(function, [] {
    device::refuse(EOPNOTSUPP, rules::verbs_call_is_standard,
                   "this is a call of libmlx5, and the software device has no mlx5 hardware");
  });
}

}  // namespace
}  // namespace softdpu::verbs

const softdpu::verbs::Tables* softdpu_verbs_tables() {
  using namespace softdpu::verbs;
  static const Tables tables{software_verbs(), software_cm(), sysfs::redirect, sysfs::has_interface,
                             refuse_vendor_call};
  return &tables;
}
