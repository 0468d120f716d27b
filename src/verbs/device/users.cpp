// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/users.hpp"

#include "base/check/object_list.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

void Users::require_none(const char* what, const char* users) const {
  const uint32_t count = count_.load();
  if (count == 0) return;
  ObjectList holders;
  handles::visit_all(Use::kind, [&](const Object& object) {
    const auto& use = static_cast<const Use&>(object);
    if (use.users_ == this) holders.add(use.holder_, use.holder_, use.origin());
  });
  throw Refusal{EBUSY, holders.explain(misuse(rules::verbs_object_unused, "the {} still has {} {}",
                                              what, count, users))};
}

}  // namespace softdpu::verbs::device
