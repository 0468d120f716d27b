// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/resource.hpp"

#include <algorithm>
#include <bit>

#include "base/check/object_list.hpp"
#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {

Resource::~Resource() {
  for (Resource* parent : parents_) --parent->users_;
}

void Resource::use(Resource* parent) {
  if (!parent) return;
  parents_.push_back(parent);
  ++parent->users_;
}

Status Resource::prepare_destroy() const {
  if (users_.load() == 0) return {};
  ObjectList users;
  users.add_owned<Resource>(
      [this](const Resource& other) { return std::ranges::count(other.parents_, this) != 0; });
  return users.explain(misuse(rules::doca_verbs_object_is_unused, "{} is still in use", name()));
}

Status attribute_is_missing(const char* attribute) {
  return misuse(rules::doca_verbs_attribute_is_valid, "{} has not been set", attribute);
}

Status require_attribute(const char* attribute, uint64_t value, uint64_t least, uint64_t most) {
  if (least <= value && value <= most) return {};
  return misuse(rules::doca_verbs_attribute_is_valid, "{} is {}, but must be from {} to {}",
                attribute, value, least, most);
}

Status round_depth(const char* attribute, uint32_t& depth, uint32_t least, uint32_t most) {
  SOFTDPU_TRY(require_attribute(attribute, depth, least, most));
  if (depth != 0) depth = std::min(std::bit_ceil(depth), most);
  return {};
}

uint32_t next_queue_number() {
  static std::atomic<uint32_t> made{0};
  return ++made;
}

}  // namespace softdpu::doca_verbs
