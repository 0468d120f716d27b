// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/core/engine/context.hpp"
#include "doca/urom/rules.hpp"

namespace softdpu::urom {

/// A task that another process answers. Unlike other libraries' tasks, each has its own callback.
template <class Self, class OpaqueTask>
class Request : public core::Task {
 public:
  using Opaque = OpaqueTask;
  using Callback = void (*)(Opaque*, doca_data, doca_data);

  void call_back(doca_data context_data) {
    callback(handle_as<Opaque*>(), user_data, context_data);
  }

  static Status set_callback(Self& task, Callback chosen) {
    SOFTDPU_TRY(task.require_unsubmitted());
    task.callback = chosen;
    return {};
  }

  static Status release(Self& task) {
    if (!task.in_flight()) return task.free();
    return misuse(rules::urom_task_has_ended, "{} is submitted", task.name());
  }

  Callback callback = nullptr;
  uint64_t tag = 0;  // of its latest submission

 protected:
  explicit Request(core::TaskPoolBase& pool) : Task(Self::kind, pool) {}

  Status require_callback() const {
    if (callback) [[likely]]
      return {};
    return misuse(rules::urom_task_has_callback, "{} has no callback", name());
  }
};

/// The requests that await an answer. A tag is a place in a table and a count of submissions, so
/// an answer that comes late or twice finds nothing.
template <class T>
class Unanswered {
 public:
  void add(T& request) {
    if (vacant_.empty()) {
      vacant_.push_back(static_cast<uint32_t>(places_.size()));
      places_.emplace_back();
    }
    request.tag = uint64_t{++submissions_} << 32 | vacant_.back();
    places_[vacant_.back()] = &request;
    vacant_.pop_back();
    in_order_.push_back(request);
  }

  /// Null if no request has the tag.
  T* take(uint64_t tag) {
    const auto place = static_cast<uint32_t>(tag);
    T* request = place < places_.size() ? places_[place] : nullptr;
    if (!request || request->tag != tag) return nullptr;
    places_[place] = nullptr;
    vacant_.push_back(place);
    in_order_.remove(*request);
    return request;
  }

  const T* oldest() const { return in_order_.front(); }

  /// Ends them all, oldest first.
  void fail_all(doca_error_t status) {
    while (T* request = in_order_.front()) request->context().complete(*take(request->tag), status);
  }

 private:
  std::vector<T*> places_;
  std::vector<uint32_t> vacant_;
  core::TaskList<T> in_order_;
  uint32_t submissions_ = 0;
};

}  // namespace softdpu::urom
