// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/activity.hpp"

namespace softdpu::dpa {

Activity::Wait::Wait(Activity& activity, std::string what, bool shared, uint32_t ranks)
    : activity_(activity), ranks_(ranks), shared_(shared) {
  const Lock lock(activity_.mutex_);
  activity_.waits_for_ = std::move(what);
  ++activity_.waits_;
  activity_.waiting_ += ranks_;
  activity_.waiting_for_peers_ += shared_;
}

Activity::Wait::~Wait() {
  const Lock lock(activity_.mutex_);
  activity_.waiting_ -= ranks_;
  activity_.waiting_for_peers_ -= shared_;
}

void Activity::rename(std::string name) {
  const Lock lock(mutex_);
  name_ = std::move(name);
}

void Activity::describe(fabric::StatsEntry& entry) const {
  const Lock lock(mutex_);
  entry.kind = fabric::StatsEntry::Kind::dpa;
  entry.name = name_;
  entry.sent = ended_.load();
  entry.queued = begun_.load() - entry.sent;
  entry.posted = waiting_;
  entry.received = waits_;
  const bool runs = entry.queued > waiting_;
  const bool awaits_completion = entry.queued == 0 && completions != 0;
  entry.state = runs ? "running" : waiting_ != 0 ? "waiting" : when_idle_.load();
  entry.waits_for = waiting_ != 0 ? waits_for_ : awaits_completion ? "a completion" : "";
  entry.may_act = runs || awaits_completion || waiting_for_peers_ != 0;
}

}  // namespace softdpu::dpa
