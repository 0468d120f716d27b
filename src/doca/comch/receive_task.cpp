#include "doca/comch/receive_task.hpp"

#include "doca/comch/consumer.hpp"

namespace softdpu::comch {

Status ReceiveTask::init(core::Buffer* destination) {
  buffer = destination;
  producer_id = 0;
  immediate.clear();
  return owner<Consumer>().require_own(destination);
}

Status ReceiveTask::aim(Scatter& scatter, const core::Buffer* list) const {
  if (!list && buffer.was_set()) return handles::explain(buffer.handle(), core::Buffer::kind);
  SOFTDPU_TRY(scatter.aim(list, owner<Consumer>().nic(), core::Use::write));
  return owner<Consumer>().require_own(list);
}

Status ReceiveTask::validate() const {
  Scatter trial;
  return aim(trial, buffer.get());
}

[[gnu::flatten]] Status ReceiveTask::launch(uint32_t) {
  const core::Buffer* list = buffer.get();
  SOFTDPU_TRY(aim(room, list));
  immediate.clear();
  producer_id = length = 0;
  ended = false;
  flight_watch().add(list, core::FlightWatch::Role::destination);
  owner<Consumer>().post(*this);
  return {};
}

bool ReceiveTask::withdraw() {
  owner<Consumer>().withdraw(*this);
  return true;
}

}  // namespace softdpu::comch
