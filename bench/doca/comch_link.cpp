// SPDX-License-Identifier: Apache-2.0
#include "doca/comch_link.hpp"

#include <algorithm>

namespace softdpu::bench {

ComchLink::ComchLink(Run& run, const Device& device, Traffic traffic)
    : Link(run, device, traffic), service_(run, device, "busy", 1) {
  uint32_t most_clients = 0;
  MUST(doca_comch_cap_get_max_clients(doca_dev_as_devinfo(device.get()), &most_clients));
  for (size_t left = run.settings.idle_connections; left > 0;) {
    const size_t clients = std::min<size_t>(left, most_clients);
    idle_services_.emplace_back(run, device, "idle " + std::to_string(left), clients);
    left -= clients;
  }
  if (receives_) start_consumer();
  if (sends_) start_producer();
  meet();
}

ComchLink::~ComchLink() {
  finish();
  if (producer_) device_.stop(doca_comch_producer_as_ctx(producer_.get()));
  if (consumer_) device_.stop(doca_comch_consumer_as_ctx(consumer_.get()));
}

void ComchLink::start_consumer() {
  MUST(doca_comch_consumer_create(service_.connection(), receiver.mmap(), Into(consumer_)));
  MUST(doca_comch_consumer_task_post_recv_set_conf(consumer_.get(), Receiver::on_success,
                                                   Receiver::on_error, receiver.depth()));
  device_.start(doca_comch_consumer_as_ctx(consumer_.get()));
  receiver.post_tasks([&](doca_buf* destination) {
    doca_comch_consumer_task_post_recv* task = nullptr;
    MUST(doca_comch_consumer_task_post_recv_alloc_init(consumer_.get(), destination, &task));
    return doca_comch_consumer_task_post_recv_as_task(task);
  });
}

void ComchLink::start_producer() {
  MUST(doca_comch_producer_create(service_.connection(), Into(producer_)));
  MUST(doca_comch_producer_task_send_set_conf(producer_.get(), Sender::on_success, Sender::on_error,
                                              run_.settings.window));
  device_.start(doca_comch_producer_as_ctx(producer_.get()));
  const uint32_t consumer = service_.await_consumer();
  sender.allocate_tasks([&](doca_buf* source, size_t) {
    doca_comch_producer_task_send* task = nullptr;
    MUST(doca_comch_producer_task_send_alloc_init(producer_.get(), source, nullptr, 0, consumer,
                                                  &task));
    return doca_comch_producer_task_send_as_task(task);
  });
}

}  // namespace softdpu::bench
