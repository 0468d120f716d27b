#include "doca/comch/send_task.hpp"

#include "doca/comch/producer.hpp"

namespace softdpu::comch {

Status SendTask::init(const core::Buffer* data, const uint8_t* immediate_data,
                      uint32_t immediate_length, uint32_t consumer) {
  buffer = data;
  consumer_id = consumer;
  return immediate.assign_checked(immediate_data, immediate_length);
}

Status SendTask::set_immediate(const uint8_t* data, uint32_t length) {
  SOFTDPU_TRY(require_in_hand());
  return immediate.assign_checked(data, length);
}

Status SendTask::require_immediate_within(uint32_t accepted) const {
  if (immediate.size() <= accepted) return {};
  return misuse(rules::comch_immediate_fits,
                "the immediate data has {} bytes; consumer {} accepts {}", immediate.size(),
                consumer_id, accepted);
}

Status SendTask::aim(Scatter& scatter, const core::Buffer* list) const {
  if (!list && buffer.was_set()) return handles::explain(buffer.handle(), core::Buffer::kind);
  return scatter.aim(list, owner<Producer>().nic(), core::Use::read);
}

Status SendTask::validate() const {
  Scatter trial;
  return aim(trial, buffer.get());
}

[[gnu::flatten]] Status SendTask::launch(uint32_t) {
  const core::Buffer* list = buffer.get();
  SOFTDPU_TRY(aim(source, list));
  SOFTDPU_TRY(owner<Producer>().send(*this));
  flight_watch().add(list, core::FlightWatch::Role::source);
  return {};
}

bool SendTask::withdraw() {
  owner<Producer>().withdraw(*this);
  return true;
}

}  // namespace softdpu::comch
