// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/check/object_list.hpp"
#include "doca/comch/data/link.hpp"

namespace softdpu::comch {

class ConsumerCompletion;

/// The producers and consumers that keep something from ending.
ObjectList endpoints_of(const Link& link, bool only_started);
ObjectList consumers_of(const ConsumerCompletion& completion);

}  // namespace softdpu::comch
