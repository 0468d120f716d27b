// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/endpoint_list.hpp"

#include "doca/comch/data/consumer.hpp"
#include "doca/comch/data/producer.hpp"

namespace softdpu::comch {

ObjectList endpoints_of(const Link& link, bool only_started) {
  const auto counts = [&](const auto& endpoint) {
    return &endpoint.link() == &link && !(only_started && endpoint.idle());
  };
  ObjectList endpoints;
  endpoints.add_owned<Producer>(counts);
  endpoints.add_owned<Consumer>(counts);
  return endpoints;
}

ObjectList consumers_of(const ConsumerCompletion& completion) {
  ObjectList consumers;
  consumers.add_owned<Consumer>(
      [&](const Consumer& consumer) { return consumer.dpa_side.sits_in(completion); });
  return consumers;
}

}  // namespace softdpu::comch
