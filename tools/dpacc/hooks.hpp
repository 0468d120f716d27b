// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

namespace softdpu::dpacc {

/// The functions that a sanitizer's instrumentation calls before an access. Ours are private to the
/// image, and stand in for the sanitizer's library.
enum class Hooks {
  none,
  /// Tell the window of each store, from -fsanitize=kernel-address.
  stores,
  /// Also check each access, from -fsanitize=thread. The instrumentation for addresses would not
  /// do: gcc's takes `++*p` for a load alone.
  checks
};

/// The C source to add to the image.
std::string source_of(Hooks hooks);

}  // namespace softdpu::dpacc
