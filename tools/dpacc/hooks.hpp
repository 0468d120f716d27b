#pragma once

#include <string_view>

namespace softdpu::dpacc {

/// The C source that a build with --check adds to the image. The compiler's -fsanitize=thread calls
/// a function before each access; these are those functions, private to the image.
///
/// The instrumentation for addresses would not do: gcc's takes `++*p` for a load alone.
extern const std::string_view check_hooks;

}  // namespace softdpu::dpacc
