// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/main_context.hpp"

#include <cstdlib>

#include "doca/sta/rules.hpp"

namespace softdpu::sta {

EngineSettings EngineSettings::from_environment() {
  EngineSettings settings;
  settings.drive_timeout = sta::drive_timeout();
  if (const char* given = std::getenv("SOFTDPU_STA_DRIVE"); given && *given) {
    settings.null_drive = std::string_view(given) == "null";
    if (!settings.null_drive) {
      throw Failure(misuse(rules::setting_is_valid,
                           "SOFTDPU_STA_DRIVE is '{}', but must be null or empty", given));
    }
  }
  return settings;
}

Status require_same(const Object& part, const Object& owner, const Object& given) {
  if (&owner == &given) return {};
  return misuse(rules::sta_objects_belong_together, "{} belongs to {}, not to {}", part.name(),
                owner.name(), given.name());
}

Status MainContext::add_device(const core::Device& device) {
  SOFTDPU_TRY(require_idle());
  const Engine::Access state = sta_engine_->read();
  auto& ports = state->topology.ports;
  if (port_of(*state, device).ok()) {
    return misuse(rules::sta_entry_is_new, "{} has {} already", name(), device.info().name);
  }
  if (ports.size() == limits::devices)
    return misuse(rules::sta_has_room, "{} has {} devices", name(), ports.size());
  ports.emplace_back(*sta_engine_, device.nic(), ports.size());
  return {};
}

Result<Port*> MainContext::port_of(Engine::State& state, const core::Device& device) const {
  for (Port& port : state.topology.ports) {
    if (&port.nic() == device.nic().get()) return &port;
  }
  return misuse(rules::sta_objects_belong_together, "{} was not added to {}", device.info().name,
                name());
}

Status MainContext::set_max_io_contexts(uint16_t count) {
  SOFTDPU_TRY(require_idle());
  if (count == 0 || count > limits::io_contexts) {
    return misuse(rules::sta_value_is_valid, "{} I/O contexts were asked for; 1 to {} are allowed",
                  count, limits::io_contexts);
  }
  max_io_contexts_ = count;
  return {};
}

Status MainContext::set_allocator(const Allocator& allocator) {
  SOFTDPU_TRY(require_idle());
  allocator_ = allocator;
  return {};
}

Status MainContext::prepare_destroy() {
  SOFTDPU_TRY(Context::prepare_destroy(rules::sta_object_is_unused));
  if (const uint32_t count = sta_engine_->read()->io_contexts; count != 0) {
    return misuse(rules::sta_object_is_unused, "{} still has {} I/O contexts", name(), count);
  }
  destroy_topology();
  return {};
}

Status MainContext::on_start() {
  {
    const Engine::Access state = sta_engine_->read();
    if (state->topology.ports.empty())
      return misuse(rules::sta_is_set_up, "{} has no device", name());
    state->topology.wants_failed_commands = on_failed_command.callback != nullptr;
  }
  shared_queue();
  mailbox_.connect(waker());
  sta_engine_->start(allocator_, settings_.drive_timeout);
  return {};
}

void MainContext::on_stop() { sta_engine_->change()->phase = DOCA_STA_EU_STATE_STOPPING; }

bool MainContext::drained() { return sta_engine_->read()->drained(); }

void MainContext::on_idle() {
  sta_engine_->stop();
  mailbox_.clear();
}

bool MainContext::deliver_event() {
  for (MainEvent event; mailbox_.take(event);) {
    if (std::visit([this](const auto& facts) { return tell(facts); }, event)) return true;
  }
  return false;
}

}  // namespace softdpu::sta
