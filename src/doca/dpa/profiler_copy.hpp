// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <link.h>

#include "doca/dpa/image.hpp"

namespace softdpu::dpa {

/// Device code is loaded from memory, and a profiler reads symbols and source lines from the file
/// behind each mapping, after the program has ended. So under perf, or if SOFTDPU_DPA_IMAGES names
/// a folder, this saves the image there and maps the code from that file. A failure is only a note.
void show_to_profilers(const doca_dpa_app& app, const dl_phdr_info& loaded);

}  // namespace softdpu::dpa
