// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>

#include <list>

#include "doca/comch_service.hpp"
#include "doca/link.hpp"

namespace softdpu::bench {

/// Messages from a Comch producer to a consumer. Idle connections share their engine.
class ComchLink : public Link {
 public:
  ComchLink(Run& run, const Device& device, Traffic traffic);
  ~ComchLink();

 private:
  void start_consumer();
  void start_producer();

  ComchService service_;
  std::list<ComchService> idle_services_;
  Owned<doca_comch_consumer, doca_comch_consumer_destroy> consumer_;
  Owned<doca_comch_producer, doca_comch_producer_destroy> producer_;
};

}  // namespace softdpu::bench
