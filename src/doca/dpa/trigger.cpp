// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/trigger.hpp"

#include "doca/dpa/runner.hpp"

namespace softdpu::dpa {

void Trigger::connect(std::shared_ptr<Runner> runner) {
  Runner& connected = *runner;
  {
    const Lock lock(runner_mutex_);
    runner_ = std::move(runner);
  }
  arm();
  connected.add(*this);
}

void Trigger::disconnect() {
  Lock lock(runner_mutex_);
  const std::shared_ptr<Runner> runner = std::exchange(runner_, nullptr);
  lock.unlock();
  if (runner) runner->remove(*this);
}

void Trigger::poke() const {
  const Lock lock(runner_mutex_);
  if (runner_) runner_->poke();
}

void Trigger::fire() {
  if (!armed() || !armed_.exchange(false)) return;
  const Lock lock(runner_mutex_);
  if (runner_) runner_->activate();
}

}  // namespace softdpu::dpa
