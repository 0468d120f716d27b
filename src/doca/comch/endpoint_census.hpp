#pragma once

#include "base/census.hpp"
#include "doca/comch/link.hpp"

namespace softdpu::comch {

class ConsumerCompletion;

/// The producers and consumers that keep something from ending.
Census endpoints_of(const Link& link, bool only_started);
Census consumers_of(const ConsumerCompletion& completion);

}  // namespace softdpu::comch
