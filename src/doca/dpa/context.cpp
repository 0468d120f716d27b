// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/context.hpp"

#include "doca/core/device/device.hpp"
#include "doca/dpa/launcher.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/resource.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/process/stats.hpp"
#include "profile/card.hpp"

namespace softdpu::dpa {
namespace {

uint32_t next_uar_id() {
  static std::atomic<uint32_t> made{0};
  return ++made;
}

}  // namespace

Result<std::unique_ptr<Context>> Context::create(const core::Device& device) {
  SOFTDPU_TRY(require_card(Card::bf3, "DPA"));
  if (device.info().type != DOCA_PCI_FUNC_TYPE_PF) {
    return misuse(rules::dpa_base_on_pf, "{} is not a physical function", device.info().name);
  }
  return std::make_unique<Context>(device.nic(), nullptr);
}

Result<std::unique_ptr<Context>> Context::extend(const core::Device& device) {
  if (base_) return misuse(rules::dpa_extend_base, "{} is itself an extended context", name());
  auto extended = std::make_unique<Context>(device.nic(), this);
  SOFTDPU_TRY(extended->start());
  return extended;
}

Context::Context(std::shared_ptr<core::Nic> nic, Context* base)
    : DpaLink(kind),
      nic_(std::move(nic)),
      base_(base ? Use(*base) : Use()),
      uar_id_(next_uar_id()) {}

bool Context::started() const {
  const Lock lock(mutex_);
  return running_.process != nullptr;
}

std::shared_ptr<void> Context::hold_heap(AddressRange range) {
  const auto now = running_or_faulted();
  if (!now.ok()) return nullptr;
  const auto held = now->process->hold_memory(range.start, range.length);
  return held.ok() ? *held : nullptr;
}

Result<Context::Running> Context::running_or_faulted() const {
  const Lock lock(mutex_);
  if (running_.process) return running_;
  return misuse(rules::dpa_started, "{} is not started", name());
}

Result<Context::Running> Context::running() const {
  auto now = running_or_faulted();
  if (now.ok()) SOFTDPU_TRY(now->process->require_no_fault());
  return now;
}

Status Context::require_base() const {
  return base_ ? misuse(rules::dpa_set_on_base, "{} is an extended context", name()) : Status{};
}

Status Context::require_configurable() const {
  if (started()) return misuse(rules::dpa_stopped, "{} is already started", name());
  return require_base();
}

Status Context::set_app(doca_dpa_app* app) {
  SOFTDPU_TRY(check_app(app));
  SOFTDPU_TRY(require_configurable());
  app_ = app;
  return {};
}

Status Context::set_log_level(doca_dpa_dev_log_level_t level) {
  SOFTDPU_TRY(require_base());  // first: an extended context gives NOT_PERMITTED even once started
  SOFTDPU_TRY(require_configurable());
  output_.level = level;
  return {};
}

Status Context::set_output_path(Sink OutputSettings::*which, std::string_view path) {
  SOFTDPU_TRY(require_configurable());
  output_.*which = Sink(path);
  return {};
}

Status Context::start() {
  if (started()) return {};
  std::shared_ptr<Process> process;
  if (base_) {
    const auto shared = base().running();
    SOFTDPU_TRY(shared);
    process = shared->process;
  } else {
    if (!app_) return misuse(rules::dpa_app_before_start, "{} has no app", name());
    process = std::make_shared<Process>(handle(), *app_, output_);
  }
  fabric::appear_in_top();
  auto launcher = std::make_shared<Launcher>(*process, *this);
  const Lock lock(mutex_);
  running_ = {std::move(process), std::move(launcher)};
  return {};
}

Status Context::require_no_users() const {
  if (users() == 0) return {};
  return misuse(rules::dpa_context_unused,
                "{} is still used by {} other DOCA object(s), such as an RDMA context or an "
                "extended DPA context",
                name(), users());
}

Status Context::stop() {
  if (!started()) return {};
  SOFTDPU_TRY(require_no_users());
  Lock lock(mutex_);
  for (const auto& [handle, keeps_running] : resources_) {
    const Pin<Resource> resource(handle);
    if (resource && keeps_running) {
      return misuse(rules::dpa_context_unused, "{} still has {}", name(), resource->name());
    }
  }
  lock.unlock();
  shut_down();
  return {};
}

Status Context::prepare_destroy() {
  SOFTDPU_TRY(require_no_users());
  Lock lock(mutex_);
  const auto left_behind = resources_;
  lock.unlock();
  for (const auto& [handle, keeps_running] : left_behind) {
    if (const Pin<Resource> resource{handle}) resource->lose_context();
  }
  shut_down();
  return {};
}

void Context::shut_down() {
  Lock lock(mutex_);
  const Running was = std::exchange(running_, {});
  lock.unlock();
  if (!was.process) return;
  was.launcher->close();
  was.process->output().flush_trace();
}

Result<uint64_t> Context::device_handle() const {
  SOFTDPU_TRY(running_or_faulted());
  return handle_as<uint64_t>();
}

Result<uint32_t> Context::uar_id() const {
  SOFTDPU_TRY(running_or_faulted());
  return uar_id_;
}

Status Context::last_error() const {
  const Lock lock(mutex_);
  return running_.process && running_.process->faulted() ? DOCA_ERROR_BAD_STATE : DOCA_SUCCESS;
}

void Context::enrol(Handle resource, bool keeps_running) {
  const Lock lock(mutex_);
  resources_.emplace(resource, keeps_running);
}

void Context::withdraw(Handle resource) {
  const Lock lock(mutex_);
  resources_.erase(resource);
}

}  // namespace softdpu::dpa
