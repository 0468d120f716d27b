// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>
#include <fmt/format.h>

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/api/call.hpp"
#include "base/util/address_range.hpp"
#include "base/util/assert.hpp"

namespace softdpu {

/// Something a program must do. Keeps the id, the documented error code and the advice together.
struct Rule {
  const char* id;  // stable: users search for it
  doca_error_t code;
  const char* advice;
};

/// How a call went. A bare code is ordinary flow control, such as AGAIN, and is not reported.
/// A broken rule also carries what was found, for the C boundary to print.
class [[nodiscard]] Status {
 public:
  struct Note {
    std::string what;
    CodeAddress place;
  };
  struct Breach {
    const Rule& rule;
    std::string found;
    std::vector<Note> notes{};
  };

  Status() = default;
  Status(doca_error_t code)
      : word_(code == DOCA_SUCCESS ? 0 : uint64_t{static_cast<uint32_t>(code)} << 32 | failed) {}
  Status(const Rule& rule, std::string found) : Status(rule.code, {rule, std::move(found)}) {}

  Status(const Status& other) : word_(other.word_) {
    if (word_ & has_breach) [[unlikely]]
      share(word_);
  }
  Status(Status&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
  Status& operator=(Status other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Status() {
    if (word_ & has_breach) [[unlikely]]
      release(word_);
  }

  bool ok() const { return !(word_ & failed); }
  doca_error_t code() const {
    return word_ & has_breach ? shared(word_).code : static_cast<doca_error_t>(word_ >> 32);
  }
  const Breach* breach() const { return word_ & has_breach ? &shared(word_).breach : nullptr; }

  /// The same finding, under another code.
  Status with_code(doca_error_t code) const { return {code, *breach()}; }
  /// A copy whose finding has one more line: `what`, then " at " and the source line of `place`, if
  /// there is one. A bare code stays bare. object_list.hpp does this for lists of objects.
  [[gnu::cold, gnu::noinline]] Status noting(std::string what,
                                             CodeAddress place = CodeAddress::none) const;

 private:
  struct Shared {
    doca_error_t code;
    Breach breach;
    std::atomic<uint32_t> owners{1};  // statuses on any thread; the last one deletes it
  };
  static constexpr uint64_t failed = 1, has_breach = 2;

  Status(doca_error_t code, Breach breach);
  static Shared& shared(uint64_t word) {
    return *pointer_to<Shared>(word & ~(failed | has_breach));
  }
  [[gnu::cold, gnu::noinline]] static void share(uint64_t word) noexcept;
  [[gnu::cold, gnu::noinline]] static void release(uint64_t word) noexcept;

  // Every step of the busy path returns a Status, so it is one word: those two flags, with either
  // the address of a Shared or a bare code in the upper half.
  uint64_t word_ = 0;
};

/// The status for a broken rule. `found` says what was wrong, with the objects and values.
template <class... Args>
[[gnu::cold, gnu::noinline]] Status misuse(const Rule& rule, fmt::format_string<Args...> found,
                                           Args&&... args) {
  return {rule, fmt::format(found, std::forward<Args>(args)...)};
}

/// A value, or the status that says why there is none.
template <class Value>
class [[nodiscard]] Result {
 public:
  template <class From = Value>
  requires std::is_convertible_v<From, Value> &&
      (!std::is_same_v<std::remove_cvref_t<From>, doca_error_t>)
          Result(From&& value)  // NOLINT(bugprone-forwarding-reference-overload): constrained above
      : value_(std::in_place, std::forward<From>(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}
  Result(doca_error_t failure) : status_(failure) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }
  Value& operator*() { return *value_; }
  const Value& operator*() const { return *value_; }
  Value* operator->() { return &*value_; }
  const Value* operator->() const { return &*value_; }

 private:
  std::optional<Value> value_;
  Status status_;
};

inline const Status& status_of(const Status& status) { return status; }
template <class Value>
const Status& status_of(const Result<Value>& result) {
  return result.status();
}

/// Carries a Status out of a place that cannot return one, such as a constructor.
class Failure : public std::exception {
 public:
  explicit Failure(Status status) : status_(std::move(status)) {}
  const Status& status() const { return status_; }
  const char* what() const noexcept override;

 private:
  Status status_;
};

/// Throws std::system_error for errno. `doing` completes "cannot ...".
[[noreturn]] void throw_errno(const std::string& doing);

const char* error_name(doca_error_t code);
const char* error_description(doca_error_t code);

}  // namespace softdpu

/// Returns from the calling function if a Status or Result is a failure.
#define SOFTDPU_TRY(...)                                               \
  do {                                                                 \
    if (const auto& tried = (__VA_ARGS__); !tried.ok()) [[unlikely]] { \
      return ::softdpu::status_of(tried);                              \
    }                                                                  \
  } while (false)
