// SPDX-License-Identifier: Apache-2.0
#include "doca/log/sink.hpp"

#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include <mutex>
#include <string>

#include "base/os/signals.hpp"
#include "base/os/write_all.hpp"
#include "doca/log/rules.hpp"

// Programs log from their signal handlers, so every lock here is recursive, as stdio's are.
namespace softdpu::log {
namespace {

class StreamSink : public Sink {
 public:
  explicit StreamSink(FILE* stream) : stream_(stream) {}

  // Flushes each line, since scripts wait for a program's prompts through a pipe.
  void write(uint32_t, std::string_view line) override {
    const WriteSignalGuard may_be_closed_or_full;
    std::fwrite(line.data(), 1, line.size(), stream_);
    std::fflush(stream_);
  }
  bool is_stderr() const override { return stream_ == stderr; }

 private:
  FILE* stream_;
};

class DescriptorSink : public Sink {
 public:
  explicit DescriptorSink(int fd) : fd_(fd) {}

  void write(uint32_t, std::string_view line) override {
    const WriteSignalGuard may_be_closed_or_full;
    const std::lock_guard lock(mutex_);
    write_all(fd_, line);
  }
  bool is_stderr() const override { return fd_ == STDERR_FILENO; }

 private:
  std::recursive_mutex mutex_;
  int fd_;
};

class BufferSink : public Sink {
 public:
  BufferSink(char* buffer, size_t capacity, log_flush_callback handler)
      : buffer_(buffer), capacity_(capacity), handler_(handler) {}

  void write(uint32_t, std::string_view line) override {
    const std::lock_guard lock(mutex_);
    if (in_handler_) return;  // a handler that logs would overwrite its own input, without end
    buffer_[line.copy(buffer_, capacity_ - 1)] = '\0';
    in_handler_ = true;
    handler_(buffer_);
    in_handler_ = false;
  }

 private:
  std::recursive_mutex mutex_;  // guards the buffer and in_handler_
  char* buffer_;
  size_t capacity_;
  log_flush_callback handler_;
  bool in_handler_ = false;
};

class SyslogSink : public Sink {
 public:
  explicit SyslogSink(std::string_view name) : name_(name) {
    openlog(name_.c_str(), LOG_PID, LOG_USER);
  }

  void write(uint32_t level, std::string_view line) override {
    syslog(priority(level), "%.*s", static_cast<int>(line.size() - 1), line.data());
  }

 private:
  static int priority(uint32_t level) {
    switch (level) {
      case DOCA_LOG_LEVEL_CRIT: return LOG_CRIT;
      case DOCA_LOG_LEVEL_ERROR: return LOG_ERR;
      case DOCA_LOG_LEVEL_WARNING: return LOG_WARNING;
      case DOCA_LOG_LEVEL_INFO: return LOG_INFO;
      default: return LOG_DEBUG;
    }
  }

  std::string name_;  // openlog() keeps the pointer
};

}  // namespace

NewSink stream_sink(FILE* stream) { return std::make_unique<StreamSink>(stream); }

NewSink descriptor_sink(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
    return misuse(rules::log_target_is_usable, "descriptor {} is not open for writing", fd);
  }
  return std::make_unique<DescriptorSink>(fd);
}

NewSink buffer_sink(char* buffer, size_t capacity, log_flush_callback handler) {
  if (capacity == 0) return misuse(rules::log_target_is_usable, "the buffer's capacity is 0");
  return std::make_unique<BufferSink>(buffer, capacity, handler);
}

NewSink syslog_sink(std::string_view name) { return std::make_unique<SyslogSink>(name); }

}  // namespace softdpu::log
