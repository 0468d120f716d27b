// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "flow/generator.hpp"
#include "flow/long_frames.hpp"

namespace softdpu::bench {

/// Plugs on `p0` and `p1`, like those of `softdpu wire send` and `wire capture`. The program must
/// have started its ports.
std::unique_ptr<Ends> plug_into_uplinks();
/// The same. The function that it gives returns when the traffic is done.
std::function<void(LongFrames&)> plug_long_frames_into_uplinks();

}  // namespace softdpu::bench
