// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>

#include "base/api/object.hpp"

namespace softdpu::verbs::device {

/// Counts the objects that keep one from being destroyed.
class Users {
 public:
  /// It is an Object so that a refusal can find it, and say where its holder was made.
  class Use final : public Object {
   public:
    static constexpr Kind kind{"use of a verbs object"};

    /// `holder` is "a queue pair", or the like.
    Use(Users* users, const char* holder) : Object(kind), users_(users), holder_(holder) {
      if (users_) ++users_->count_;
    }
    ~Use() override {
      retire();
      if (users_) --users_->count_;
    }

   private:
    friend class Users;

    Users* users_;
    const char* holder_;
  };

  /// Refuses with EBUSY if there are any.
  void require_none(const char* what, const char* users) const;

 private:
  std::atomic<uint32_t> count_{0};
};

}  // namespace softdpu::verbs::device
