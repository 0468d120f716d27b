// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <vector>

#include "base/api/api.hpp"

/// DOCA Verbs: NVIDIA's library of that name, over the seam that `softdpu::verbs` holds.
namespace softdpu::doca_verbs {

/// An object that cannot be destroyed before those that were made with it.
class Resource : public Object {
 public:
  static constexpr Kind kind{"verbs object"};

  ~Resource() override;
  /// IN_USE, with a list of the users, while there is any.
  Status prepare_destroy() const;

 protected:
  using Object::Object;
  /// For constructors. Null is ignored.
  void use(Resource* parent);

 private:
  std::vector<Resource*> parents_;
  std::atomic<uint32_t> users_{0};  // users come and go on any thread
};

/// The object that an attribute names: null if it was never set, and a failure if that has gone.
template <class T>
Result<T*> resolve(Ref<T> attribute) {
  T* const object = attribute.get();
  if (!object && attribute.was_set()) return handles::explain(attribute.handle(), T::kind);
  return object;
}

/// The same, for constructors: throws Failure if the object has gone since it was checked.
template <class T>
T& existing(Ref<T> attribute) {
  T* const object = attribute.get();
  if (!object) throw Failure(handles::explain(attribute.handle(), T::kind));
  return *object;
}

Status attribute_is_missing(const char* attribute);

/// As resolve(), for an attribute that must be set.
template <class T>
Result<T*> require(Ref<T> attribute, const char* attribute_name) {
  return attribute.was_set() ? resolve(attribute) : attribute_is_missing(attribute_name);
}

Status require_attribute(const char* attribute, uint64_t value, uint64_t least, uint64_t most);

/// Checks a queue's size, and rounds it up to a power of two as a card does. 0 stays 0.
Status round_depth(const char* attribute, uint32_t& depth, uint32_t least, uint32_t most);

/// For api::not_modelled(), in the functions that would expose them.
inline constexpr const char* rings = "mlx5 rings or doorbells";

/// For the queues whose verbs objects have no number.
uint32_t next_queue_number();

}  // namespace softdpu::doca_verbs
