// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/output.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "base/check/report.hpp"
#include "base/os/scarcity.hpp"
#include "base/os/signals.hpp"
#include "base/os/write_all.hpp"

namespace softdpu::dpa {
namespace {

constexpr std::string_view line_start = "[DOCA][DPA DEVICE]";

const char* level_tag(doca_dpa_dev_log_level_t level) {
  if (level <= DOCA_DPA_DEV_LOG_LEVEL_ERROR) return "ERR";
  if (level <= DOCA_DPA_DEV_LOG_LEVEL_WARNING) return "WRN";
  return level <= DOCA_DPA_DEV_LOG_LEVEL_INFO ? "INF" : "DBG";
}

void report_lost_output(const std::string& path, int error) {
  static std::atomic<bool> noted{false};
  if (error == EPIPE || noted.exchange(true)) return;
  print_note(fmt::format("cannot add the kernels' output to {}: {}{}", path,
                         std::generic_category().message(error), limits_behind(error)));
}

}  // namespace

Sink::Sink(std::string_view path) : path_(path) {
  // Appending lets the log and the trace share a path.
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NONBLOCK;
  file_ = std::make_shared<Fd>(
      Fd::open(fmt::format("open '{}'", path), [&] { return open(path_.c_str(), flags, 0666); }));
  // Only opening must not wait. A pipe whose reader is slow would otherwise lose lines.
  fcntl(file_->get(), F_SETFL, O_APPEND);
}

void Sink::write(std::string_view text) const {
  const WriteSignalGuard may_be_closed_or_full;
  if (!file_) {
    // Through stdio, to keep its place among what the host prints.
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    return;
  }
  if (!write_all(file_->checked(), text)) report_lost_output(path_, errno);
}

void Output::log(doca_dpa_dev_log_level_t level, size_t length, const char* format,
                 va_list arguments) const {
  std::string message(length, '\0');
  const int written = std::vsnprintf(message.data(), length + 1, format, arguments);
  if (written < 0) return;
  message.resize(std::min<size_t>(length, written));  // another kernel may have changed a string
  settings_.log.write(fmt::format("{}[{}] {}", line_start, level_tag(level), message));
}

void Output::trace(const Trace& values) {
  constexpr size_t buffered_traces = 512;
  const Lock lock(trace_mutex_);
  traces_.push_back(values);
  if (traces_.size() == buffered_traces) write_traces();
}

void Output::flush_trace() {
  const Lock lock(trace_mutex_);
  if (!traces_.empty()) write_traces();
}

void Output::write_traces() {
  std::string text;
  for (const auto& [a, b, c, d, e] : traces_) {
    text += fmt::format("{}[TRC] {:#x} {:#x} {:#x} {:#x} {:#x}\n", line_start, a, b, c, d, e);
  }
  traces_.clear();
  settings_.trace.write(text);
}

}  // namespace softdpu::dpa
