// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

/// Numbers as people type and read them. What cannot be parsed is a std::invalid_argument.
namespace softdpu::nvmf::tool {

uint32_t parse_count(std::string_view text, uint32_t least, uint32_t most);
/// 4096, 0x1000, 4k, 4K, 4KB or 4KiB, and likewise M, G and T. All are powers of 1024.
uint64_t parse_size(std::string_view text);
/// 10, 0.5, 10s, 500ms, 2m or 1h.
std::chrono::nanoseconds parse_duration(std::string_view text);

std::string size_text(double bytes);
std::string latency_text(std::chrono::nanoseconds latency);

}  // namespace softdpu::nvmf::tool
