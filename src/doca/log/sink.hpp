// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_log.h>

#include <memory>
#include <string_view>

#include "base/api/status.hpp"

namespace softdpu::log {

/// Where a backend's lines end up. Any thread may write; lines never interleave.
class Sink {
 public:
  virtual ~Sink() = default;
  /// `line` ends with a newline.
  virtual void write(uint32_t level, std::string_view line) = 0;
  virtual bool is_stderr() const { return false; }
};

using NewSink = Result<std::unique_ptr<Sink>>;

NewSink stream_sink(FILE* stream);
NewSink descriptor_sink(int fd);
NewSink buffer_sink(char* buffer, size_t capacity, log_flush_callback handler);
NewSink syslog_sink(std::string_view name);

}  // namespace softdpu::log
