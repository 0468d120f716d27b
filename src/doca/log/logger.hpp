// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_log.h>

#include <atomic>
#include <cstdarg>
#include <memory>
#include <set>
#include <string_view>

#include "base/api/object.hpp"
#include "base/os/mutex.hpp"
#include "doca/log/line.hpp"
#include "doca/log/sink.hpp"

namespace softdpu::log {

/// Whose messages a backend carries.
enum class Audience { program, sdk };

/// The two ends of a backend's range of levels. The lower is the more verbose: the larger number.
enum class End { lower, upper };

Status check_level(uint32_t level);

class Backend : public Object {
 public:
  static constexpr Kind kind{"log backend", Kind::SurvivesFork{}};

  bool must_be_destroyed() const override { return false; }  // the API has no way to

  Backend(Audience audience, std::unique_ptr<Sink> sink)
      : Object(kind), audience_(audience), sink_(std::move(sink)) {}

 private:
  friend class Logger;

  bool shows(Audience audience, uint32_t level) const;
  void set_limit(End end, uint32_t level);

  Audience audience_;
  std::unique_ptr<Sink> sink_;
  // Written under the logger's mutex. Messages read the limits without it, in no particular order.
  std::atomic<uint32_t> lower_{DOCA_LOG_LEVEL_INFO}, upper_{DOCA_LOG_LEVEL_CRIT};
  uint32_t widest_lower_ = DOCA_LOG_LEVEL_TRACE, widest_upper_ = DOCA_LOG_LEVEL_DISABLE;
  std::atomic<Backend*> next_{nullptr};
};

/// The process's backends and sources. Backends are only ever appended, each by a release store
/// that a message's walk acquires, so a message takes no lock here.
class Logger {
 public:
  static Logger& instance();

  Result<Backend*> add(Audience audience, NewSink sink);
  void add_standard();

  Status set_limit(Backend& backend, Audience audience, End end, uint32_t level);
  Status make_strict(Backend& backend, End end);
  Status set_global_limit(Audience audience, End end, uint32_t level);
  uint32_t global_limit(Audience audience, End end) { return global(audience, end).load(); }

  int register_source();
  Status unregister_source(int source);

  Status write(uint32_t level, const Origin& origin, const char* format, va_list arguments) const;

 private:
  static void pass_on_report(const char* where, const Rule& rule, const char* found) noexcept;
  std::atomic<uint32_t>& global(Audience audience, End end);
  Backend& append(std::unique_ptr<Backend> backend);

  Mutex mutex_;  // guards every change
  std::atomic<Backend*> first_{nullptr};
  Backend* last_ = nullptr;
  std::atomic<uint32_t> lower_{DOCA_LOG_LEVEL_INFO}, upper_{DOCA_LOG_LEVEL_CRIT};
  std::atomic<uint32_t> sdk_lower_{DOCA_LOG_LEVEL_INFO};
  bool has_standard_ = false;
  std::set<int> sources_;
  int last_source_ = 0;
};

}  // namespace softdpu::log
