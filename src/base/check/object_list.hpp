// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/api/object.hpp"

namespace softdpu {

/// Lists objects in a finding, with where each was made; those made at one place share a line.
///
///   ObjectList blockers;
///   for (const Task& task : tasks) blockers.add(task, "in flight");
///   return blockers.explain(misuse(rules::..., "{} still has tasks", name()));
class ObjectList {
 public:
  /// `state` is a few words about the object, or nothing.
  void add(const Object& object, std::string_view state = {});
  /// For what is not an Object. `name` is how the first of its kind is told from the others.
  void add(std::string_view kind, std::string_view name, CodeAddress origin,
           std::string_view state = {});

  /// Adds the objects of a class that the program owns and that `matches`.
  template <ObjectClass T, class Matches>
  void add_owned(Matches matches) {
    handles::visit_owned([&](const Object& object) {
      const T* found = handles::find<T>(object.handle());
      if (found && matches(*found)) add(object);
    });
  }

  size_t size() const { return size_; }
  CodeAddress first_origin() const;

  /// `status`, with the list as its notes.
  Status explain(Status status) const;

 private:
  struct Group {
    std::string kind, state, first_name;
    CodeAddress origin;
    size_t count;
  };

  std::vector<Group> groups_;
  size_t size_ = 0;
};

}  // namespace softdpu
