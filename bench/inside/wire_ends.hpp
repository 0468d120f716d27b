#pragma once

#include <memory>

#include "flow/generator.hpp"

namespace softdpu::bench {

/// Plugs on `p0` and `p1`, like those of `softdpu wire send` and `wire capture`. The program must
/// have started its ports.
std::unique_ptr<Ends> plug_into_uplinks();

}  // namespace softdpu::bench
