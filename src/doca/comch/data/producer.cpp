// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/producer.hpp"

#include "doca/comch/profile_limits.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::comch {

Result<std::unique_ptr<Producer>> Producer::create(const Connection& connection) {
  SOFTDPU_TRY(connection.require_established());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::producer);
  SOFTDPU_TRY(id);
  return std::make_unique<Producer>(connection.owner().nic(), connection.session(), *id);
}

Producer::Producer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id)
    : Context(kind),
      buffers(std::move(nic)),
      sends(*this, limits::max_data_tasks.value()),
      id_(id),
      link_(std::move(link)) {}

Status Producer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::producer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    allow_parking();
    tx_channels_.open(*link_, engine()->poll_set());
  }
  ++link_->started_endpoints;
  return {};
}

void Producer::on_idle() {
  dpa_side.stop();
  tx_channels_.clear();
  --link_->started_endpoints;
}

Status Producer::send(SendTask& task, bool flushes) {
  const Result<TxChannel*> found = tx_channels_.to(task.consumer_id);
  SOFTDPU_TRY(found);
  if (has_faults_ && loses(task, **found)) return {};
  if (Status sent = (*found)->send(task, flushes); !sent.ok()) [[unlikely]]
    return after_refusal(task, flushes, std::move(sent));
  record_poll(true);
  return {};
}

bool Producer::loses(SendTask& task, const TxChannel& tx) {
  if (tx.spare_credit() <= 0 || !link_->breaks_at_send()) return false;
  complete(task, DOCA_ERROR_CONNECTION_RESET);
  return true;
}

Status Producer::after_refusal(SendTask& task, bool flushes, Status why) {
  // The TxChannel has closed, but its consumer may have been restarted.
  if (why.code() == DOCA_ERROR_NOT_FOUND) return send(task, flushes);
  if (why.code() != DOCA_ERROR_AGAIN) return why;
  // Programs retry with no progress call, so each retry stands in for one. Unflushed sends may hold
  // the very credit that it waits for.
  tx_channels_.flush();
  record_poll(engine()->poll_set()->poll());
  return why;
}

}  // namespace softdpu::comch
