// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/controller.hpp"

#include <utility>

namespace softdpu::nvmf::target {

Controller::Controller(const Subsystem& subsystem, uint16_t id, ConnectRequest request,
                       const Address& port)
    : subsystem_(subsystem),
      id_(id),
      request_(std::move(request)),
      port_(port),
      keep_alive_ms_(request_.keep_alive_ms) {}

std::chrono::milliseconds Controller::keep_alive() const {
  // Hosts ask for none when they only mean to read the discovery log and leave.
  if (is_discovery() && keep_alive_ms_ == 0) return std::chrono::minutes(2);
  return std::chrono::milliseconds(keep_alive_ms_);
}

std::optional<Reply> Controller::execute(const Command& command) {
  std::optional<Reply> reply = dispatch(command);
  if (reply && !reply->data.empty() && reply->data.size() != command.sgl.length()) {
    return Reply{Status::invalid_sgl_length};
  }
  return reply;
}

std::optional<Reply> Controller::dispatch(const Command& command) {
  if (command.is_fabrics()) return access_property(command);
  if (!ready_) return Reply{Status::sequence_error};
  switch (command.opcode) {
    case nvme_admin_identify: return identify(command);
    case nvme_admin_get_log_page: return log_page(command);
    case nvme_admin_get_features:
    case nvme_admin_set_features: return feature(command);
    case nvme_admin_keep_alive: return Reply{};
    case nvme_admin_abort_cmd: return Reply{.result = 1};  // the command was not aborted
    case nvme_admin_async_event:
      // Nothing changes while the target runs, so these wait for good.
      if (held_event_requests_ == event_requests) return Reply{Status::too_many_event_requests};
      ++held_event_requests_;
      return std::nullopt;
    default: return Reply{Status::invalid_opcode};
  }
}

Reply Controller::access_property(const Command& command) {
  const uint32_t offset = command.cdw11;
  const bool sets = command.fabrics_type() == nvme_fabrics_type_property_set;
  if (!sets && command.fabrics_type() != nvme_fabrics_type_property_get) {
    return {Status::invalid_opcode};
  }
  const uint32_t width = 4U << (command.cdw10 & 7);
  if (width > 8 || offset % 4 != 0 || offset >= page_size) return {Status::invalid_field};
  if (!sets) return {.result = property(offset) & UINT64_MAX >> (64 - 8 * width)};
  if (offset != NVME_REG_CC || width != 4) return {Status::invalid_field};
  configure(command.cdw12);
  return {};
}

uint64_t Controller::property(uint32_t offset) const {
  switch (offset) {
    case NVME_REG_CAP: {
      constexpr uint64_t half_seconds_to_ready = 30, command_sets = NVME_CAP_CSS_NVM;
      return (subsystem_.limits.queues.io_entries - 1) | NVME_SET(1, CAP_CQR) |
             NVME_SET(half_seconds_to_ready, CAP_TO) | command_sets << NVME_CAP_CSS_SHIFT;
    }
    case NVME_REG_VS: return version;
    case NVME_REG_CC: return configuration_;
    case NVME_REG_CSTS: {
      const bool flushed = is_shutting_down() && flush_->outcome.has_value();
      const bool fatal = failed_ || (flushed && flush_->outcome != Status::success);
      const uint32_t stage = flushed              ? NVME_CSTS_SHST_CMPLT
                             : is_shutting_down() ? NVME_CSTS_SHST_OCCUR
                                                  : NVME_CSTS_SHST_NORMAL;
      return NVME_SET(ready_, CSTS_RDY) | NVME_SET(fatal, CSTS_CFS) | NVME_SET(stage, CSTS_SHST);
    }
    default: return 0;  // reserved; `nvme show-regs` reads them all
  }
}

void Controller::configure(uint32_t configuration) {
  const bool was_shutting_down = is_shutting_down();
  const bool was_enabled = NVME_GET(std::exchange(configuration_, configuration), CC_EN);
  const bool is_enabled = NVME_GET(configuration, CC_EN);
  if (is_enabled && !was_enabled) {
    ready_ = NVME_GET(configuration, CC_MPS) == 0 && NVME_GET(configuration, CC_AMS) == 0 &&
             NVME_GET(configuration, CC_CSS) == NVME_CC_CSS_NVM;
    failed_ = !ready_;
  }
  if (was_enabled && !is_enabled) {
    ready_ = failed_ = false;
    held_event_requests_ = 0;
    features_.clear();
    end_attachments();
  }
  if (was_shutting_down || !is_shutting_down()) return;
  if (is_discovery()) {
    flush_->outcome = Status::success;
  } else {
    flush_->request(subsystem_);
  }
}

void Controller::ShutdownFlush::request(const Subsystem& subsystem) {
  outcome.reset();
  outdated = std::exchange(running, true);
  if (outdated) return;
  subsystem.flush([self = shared_from_this(), &subsystem](Status status) {
    self->running = false;
    if (self->outdated) return self->request(subsystem);
    self->outcome = status;
  });
}

Parsed<std::shared_ptr<Attachment>> Controller::attach(const ConnectRequest& request) {
  if (is_discovery()) return bad_parameter(BadParameter::controller_id);
  if (request.host_nqn != request_.host_nqn) return bad_parameter(BadParameter::host_nqn);
  if (request.host_id != request_.host_id) return bad_parameter(BadParameter::host_id);
  if (!ready_) return Reply{Status::sequence_error};
  std::shared_ptr<Attachment>& attachment = attachments_[request.queue_id];
  if (attachment && !attachment->ended) return Reply{Status::sequence_error};
  return attachment = std::make_shared<Attachment>();
}

void Controller::end_attachments() {
  for (const auto& [queue_id, attachment] : attachments_) attachment->ended = true;
  attachments_.clear();
}

Parsed<std::shared_ptr<Controller>> Controllers::create(const ConnectRequest& request,
                                                        const Address& port) {
  if (request.subsystem_nqn != NVME_DISC_SUBSYS_NAME) {
    if (request.subsystem_nqn != subsystem_.nqn) return bad_parameter(BadParameter::subsystem_nqn);
    if (!subsystem_.admits(request.host_nqn)) return Reply{Status::connect_bad_host};
  }
  if (request.controller_id != any_controller) return bad_parameter(BadParameter::controller_id);

  constexpr uint16_t highest_id = 0xffef;
  std::erase_if(by_id_, [](const auto& entry) { return entry.second.expired(); });
  if (by_id_.size() == highest_id) return Reply{Status::connect_busy};
  do {
    last_id_ = last_id_ % highest_id + 1;
  } while (by_id_.contains(last_id_));
  auto controller = std::make_shared<Controller>(subsystem_, last_id_, request, port);
  by_id_[last_id_] = controller;
  return controller;
}

Parsed<std::shared_ptr<Attachment>> Controllers::attach(const ConnectRequest& request) {
  if (request.subsystem_nqn != subsystem_.nqn) return bad_parameter(BadParameter::subsystem_nqn);
  const auto entry = by_id_.find(request.controller_id);
  const auto controller = entry == by_id_.end() ? nullptr : entry->second.lock();
  if (!controller) return bad_parameter(BadParameter::controller_id);
  return controller->attach(request);
}

}  // namespace softdpu::nvmf::target
