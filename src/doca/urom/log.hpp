// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_log.h>
#include <fmt/format.h>

#include "base/util/text.hpp"

namespace softdpu::urom {

inline int log_source() {
  static const int source = [] {
    int registered = 0;
    doca_log_register_source("UROM", &registered);
    return registered;
  }();
  return source;
}

}  // namespace softdpu::urom

/// A line in the daemon's log, which its workers and their plugins share. Takes a format of fmt's.
#define UROM_LOG(level, ...)                                                                    \
  doca_log(DOCA_LOG_LEVEL_##level, ::softdpu::urom::log_source(), __FILE__, __LINE__, __func__, \
           "%s", ::softdpu::printable(fmt::format(__VA_ARGS__)).c_str())
