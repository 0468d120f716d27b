// SPDX-License-Identifier: Apache-2.0
#include "doca/log/line.hpp"

#include <doca_log.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <ctime>

namespace softdpu::log {

Line::Line(uint32_t level, const Origin& origin) {
  static constexpr std::array tags{"CRT", "ERR", "WRN", "INF", "DBG", "TRC"};
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm local{};
  localtime_r(&now.tv_sec, &local);
  const char* slash = std::strrchr(origin.file, '/');
  append("[%02d:%02d:%02d:%06ld][%d][DOCA][%s][%s:%d][%s] ", local.tm_hour, local.tm_min,
         local.tm_sec, now.tv_nsec / 1000, gettid(), tags.at((level - DOCA_LOG_LEVEL_CRIT) / 10),
         slash ? slash + 1 : origin.file, origin.line, origin.function);
}

void Line::append(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_list(format, arguments);
  va_end(arguments);
}

void Line::append_list(const char* format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t room = (long_.empty() ? short_.size() : long_.size()) - size_;
  const int length = std::vsnprintf(data() + size_, room, format, arguments);
  if (length >= 0 && static_cast<size_t>(length) >= room) {
    if (long_.empty()) long_.assign(short_.data(), size_);
    long_.resize(size_ + length + 1);
    std::vsnprintf(long_.data() + size_, length + 1, format, again);
  }
  va_end(again);
  if (length > 0) size_ += length;
}

}  // namespace softdpu::log
