// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>

#include "base/api/object.hpp"
#include "base/util/address_range.hpp"

namespace softdpu::core {

class Nic;

/// A doca_dpa, as far as core needs to know it. dpa::Context derives from it, with a Kind whose
/// base is this one's.
class DpaLink : public Object {
 public:
  static constexpr Kind kind{"DPA context"};

  /// While one of these exists, doca_dpa_destroy() answers IN_USE; so its context is never gone.
  class Use {
   public:
    Use() = default;
    explicit Use(DpaLink& dpa) : dpa_(&dpa) { ++dpa.users_; }
    Use(Use&& other) noexcept : dpa_(std::exchange(other.dpa_, nullptr)) {}
    Use& operator=(Use other) noexcept {
      std::swap(dpa_, other.dpa_);
      return *this;
    }
    ~Use() {
      if (dpa_) --dpa_->users_;
    }

    explicit operator bool() const { return dpa_ != nullptr; }
    DpaLink* get() const { return dpa_; }

   private:
    DpaLink* dpa_ = nullptr;
  };

  /// The device that it was created on, or extended to.
  virtual const std::shared_ptr<Nic>& nic() const = 0;

  /// Null unless `range` lies in allocated heap. Otherwise the memory stays mapped for as long as
  /// the result is held, even if the program frees it or destroys this context.
  virtual std::shared_ptr<void> hold_heap(AddressRange range) = 0;

  /// How many Uses exist; the derived class's prepare_destroy() asks.
  uint32_t users() const { return users_.load(); }

 protected:
  using Object::Object;

 private:
  std::atomic<uint32_t> users_{0};
};

}  // namespace softdpu::core
