// SPDX-License-Identifier: Apache-2.0
#include "base/check/object_list.hpp"

#include <algorithm>

namespace softdpu {
namespace {

constexpr size_t most_listed_lines = 20;

}  // namespace

void ObjectList::add(const Object& object, std::string_view state) {
  add(object.kind_name(), object.name(), object.origin(), state);
}

void ObjectList::add(std::string_view kind, std::string_view name, CodeAddress origin,
                     std::string_view state) {
  ++size_;
  const auto group = std::ranges::find_if(groups_, [&](const Group& known) {
    return known.origin == origin && known.kind == kind && known.state == state;
  });
  if (group != groups_.end()) {
    ++group->count;
  } else if (groups_.size() < most_listed_lines) {
    groups_.push_back({std::string(kind), std::string(state), std::string(name), origin, 1});
  }
}

CodeAddress ObjectList::first_origin() const {
  return groups_.empty() ? CodeAddress::none : groups_.front().origin;
}

Status ObjectList::explain(Status status) const {
  size_t unlisted = size_;
  for (const Group& group : groups_) {
    std::string what = group.first_name;
    if (group.count > 1) what += fmt::format(" and {} more", group.count - 1);
    if (!group.state.empty()) what += ", " + group.state;
    if (group.origin != CodeAddress::none) what += ", made";
    status = status.noting(std::move(what), group.origin);
    unlisted -= group.count;
  }
  return unlisted == 0 ? status : status.noting(fmt::format("and {} others", unlisted));
}

}  // namespace softdpu
