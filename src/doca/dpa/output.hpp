// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"

namespace softdpu::dpa {

/// Where a log or a trace goes: a file, or by default stdout. Copies share the file.
class Sink {
 public:
  Sink() = default;
  /// Creates or empties the file. Throws if it cannot.
  explicit Sink(std::string_view path);

  const std::string& path() const { return path_; }

  /// Writes the text now, waiting for room as stdout would. An error drops it.
  void write(std::string_view text) const;

 private:
  std::string path_;
  std::shared_ptr<const Fd> file_;
};

struct OutputSettings {
  doca_dpa_dev_log_level_t level = DOCA_DPA_DEV_LOG_LEVEL_INFO;
  Sink log, trace;
};

/// The device log and trace of one base context. Thread-safe.
class Output {
 public:
  using Trace = std::array<uint64_t, 5>;

  explicit Output(OutputSettings settings) : settings_(std::move(settings)) {}

  bool logs(doca_dpa_dev_log_level_t level) const {
    return level <= settings_.level && level > DOCA_DPA_DEV_LOG_LEVEL_DISABLE;
  }
  /// `length` is that of the formatted message.
  void log(doca_dpa_dev_log_level_t level, size_t length, const char* format,
           va_list arguments) const;
  void trace(const Trace& values);
  void flush_trace();

 private:
  void write_traces() SOFTDPU_REQUIRES(trace_mutex_);

  const OutputSettings settings_;
  Mutex trace_mutex_;
  std::vector<Trace> traces_ SOFTDPU_GUARDED_BY(trace_mutex_);
};

}  // namespace softdpu::dpa
