// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa.h>
#include <softdpu/dpa_image.h>

#include <memory>
#include <optional>
#include <vector>

#include "base/os/fd.hpp"
#include "base/util/address_range.hpp"

namespace softdpu::dpa {

using Entry = softdpu_dpa_entry;

/// Whether `app` is something that dpacc emitted, in a version that we read.
Status check_app(const doca_dpa_app* app);

/// A private copy of an app's device code, loaded into this process with globals of its own.
class Image {
 public:
  /// Throws Failure if the code cannot be loaded.
  explicit Image(const doca_dpa_app& app);

  const doca_dpa_app& app() const { return app_; }

  /// The device function that the host calls `stub`.
  Result<const Entry*> find(doca_dpa_func_t* stub, softdpu_dpa_entry_kind kind) const;

  /// Whether the bytes lie among the writable globals.
  bool holds(uint64_t address, uint64_t length) const;

  /// Whether dpacc built it with --check.
  bool is_checked() const { return checked_; }

  /// The segment that holds the bytes, or this thread's copy of the thread-local variables.
  std::optional<AddressRange> part_with(uint64_t address, uint64_t length) const;

 private:
  struct Unload {
    void operator()(void* library) const;
  };

  const doca_dpa_app& app_;
  Fd file_;  // outlives the library: the loader knows a library by its path, which names this
  std::unique_ptr<void, Unload> library_;
  const softdpu_dpa_image* table_ = nullptr;
  std::vector<AddressRange> globals_, segments_;
  uint64_t thread_locals_size_ = 0;
  bool checked_ = false;
};

/// A copy of one call's arguments, as a device function takes them.
class Arguments {
 public:
  Arguments(const Entry& entry, va_list arguments);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  const Entry& entry() const { return entry_; }
  AddressRange block() const { return {address_of(block_), entry_.block_size}; }
  uint64_t call() const { return entry_.call(block_); }

 private:
  static constexpr size_t usual_size = 256;

  const Entry& entry_;
  std::byte usual_[usual_size];
  std::vector<std::byte> large_;
  void* block_ = usual_;
};

}  // namespace softdpu::dpa
