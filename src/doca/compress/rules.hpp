// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule compress_input_is_sound{
    "compress.corrupt", DOCA_ERROR_IO_FAILED,
    "give the task one whole stream in its own format, and set the source's data length to it"};
inline constexpr Rule compress_input_is_raw{
    "compress.wrapped", DOCA_ERROR_IO_FAILED,
    "the engine takes raw streams: leave out the header and trailer of zlib, gzip or an LZ4 frame"};

}  // namespace softdpu::rules
