// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/consumer.hpp"
#include "base/check/report.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/core/engine/progress_engine.hpp"

namespace softdpu::comch {

Result<std::unique_ptr<Consumer>> Consumer::create(const Connection& connection, core::Mmap& mmap) {
  SOFTDPU_TRY(connection.require_established());
  if (mmap.imported()) return misuse(rules::comch_mmap_is_local, "{} is an import", mmap.name());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::consumer);
  SOFTDPU_TRY(id);
  if (const core::Permissions given = mmap.memory().permissions;
      !given.any_of(DOCA_ACCESS_FLAG_PCI_READ_WRITE)) {
    report("doca_comch_consumer_create", misuse(rules::comch_mmap_has_pci_rights,
                                                "{} permits only {}", mmap.name(), given.text()));
  }
  return std::make_unique<Consumer>(connection.owner().nic(), connection.session(), *id, &mmap);
}

Consumer::Consumer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id,
                   core::Mmap* mmap)
    : Context(kind),
      buffers(std::move(nic)),
      receives(*this, limits::max_data_tasks.value()),
      mmap_(mmap),
      id_(id),
      link_(std::move(link)) {}

Status Consumer::set_immediate_length(uint32_t length) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(Immediate::require_settable(length));
  immediate_length_ = length;
  return {};
}

Status Consumer::require_own(const core::Buffer* list) const {
  if (!list || !mmap_.was_set()) return {};
  for (const core::Buffer& member : list->list()) {
    if (member.is_in(mmap_)) continue;
    return misuse(rules::comch_buffer_is_in_mmap, "{} is not in the mmap of {}", member.name(),
                  name());
  }
  return {};
}

Status Consumer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::consumer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    allow_parking();
    rx_ = std::make_shared<RxChannel>(engine()->poll_set(), shared_queue(), immediate_length());
    rx_->open(link_->announce_consumer(id(), immediate_length()));
  }
  ++link_->started_endpoints;
  if (!engine() || link_->is_local()) return {};
  become_running();
  return DOCA_ERROR_IN_PROGRESS;
}

void Consumer::on_stop() {
  if (rx_) rx_->close();
  dpa_side.stop();
  link_->expire_consumer(id());
}

void Consumer::on_idle() {
  rx_.reset();
  --link_->started_endpoints;
}

void Consumer::poll() {
  if (rx_ && rx_->seems_shut()) request_stop();
}

}  // namespace softdpu::comch
