// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/service.hpp"

#include "base/api/settings.hpp"
#include "doca/urom/service_file.hpp"
#include "fabric/process/refusal.hpp"

namespace softdpu::urom {

void GroupTask::init(uint32_t wanted, Callback chosen) {
  group = wanted;
  callback = chosen;
  ids.clear();
}

Status GroupTask::post(uint32_t) {
  SOFTDPU_TRY(require_callback());
  auto& service = owner<Service>();
  ids.clear();
  service.unanswered_.add(*this);
  service.exchange().send(service.daemon_, {.topic = Topic::group, .tag = tag, .word = group});
  return {};
}

bool GroupTask::try_cancel() { return owner<Service>().unanswered_.take(tag) != nullptr; }

Status Service::set_device(const core::Device& device) {
  SOFTDPU_TRY(require_idle());
  const DeviceInfo& info = device.info();
  if (info.side == Side::dpu) {
    return misuse(rules::urom_device_is_hosts, "{} at {} is a device of the DPU side", info.name,
                  info.pci.text());
  }
  device_ = info.pci;
  return {};
}

Status Service::set_max_workers(uint32_t count) {
  SOFTDPU_TRY(require_idle());
  if (!std::has_single_bit(count)) {
    return misuse(rules::urom_setting_is_valid, "{} workers is not a power of two", count);
  }
  max_workers_ = count;
  return {};
}

Status Service::set_message_size(size_t size) {
  SOFTDPU_TRY(require_idle());
  if (size < least_message_size || size > most_message_size) {
    return misuse(rules::urom_setting_is_valid, "the message size is {}, and not from {} to {}",
                  size, least_message_size, most_message_size);
  }
  message_size_ = size;
  return {};
}

std::shared_ptr<Session> Service::session() const {
  const Lock lock(session_mutex_);
  return running() ? session_ : nullptr;
}

Status Service::list_plugins(const doca_urom_service_plugin_info*& plugins, size_t& count) const {
  SOFTDPU_TRY(require_running());
  const auto& found = session_->facts.catalog.plugins;
  plugins = found.data();
  count = found.size();
  return count != 0 ? Status{} : misuse(rules::urom_plugins_exist, "the daemon has no plugins");
}

Result<doca_cpu_set_t> Service::cpus() const {
  SOFTDPU_TRY(require_running());
  doca_cpu_set_t set{};
  for (uint32_t cpu = 0; cpu < session_->facts.catalog.cpus; ++cpu) DOCA_CPU_SET(cpu, &set);
  return set;
}

Status Service::on_start() {
  if (!device_) return misuse(rules::urom_is_configured, "{} has no device", name());
  auto net_devices = consult_service_file(*device_);
  SOFTDPU_TRY(net_devices);
  constexpr uint32_t most_queries = 1024;
  SOFTDPU_TRY(queries.configure(most_queries));

  const std::optional<fabric::Address> daemon = fabric::await_published(daemon_port);
  std::optional<Catalog> catalog = daemon ? fetch_catalog(*daemon) : std::nullopt;
  if (!catalog) {
    close_exchange();
    if (daemon) SOFTDPU_TRY(fabric::refusal_by(*daemon));
    return misuse(rules::urom_daemon_runs, "no doca_urom_daemon runs on the fabric {}{}",
                  settings().fabric, fabric::elsewhere_than_own_node(daemon_port));
  }
  const Lock lock(session_mutex_);
  session_ = std::make_shared<Session>(Session::Facts{*daemon, std::move(*catalog), message_size_,
                                                      max_workers_, std::move(*net_devices)});
  return {};
}

/// Waits for as long as the daemon lives: one that is stopped in a debugger has not ended.
std::optional<Catalog> Service::fetch_catalog(fabric::Address daemon) {
  daemon_ = open_exchange().connect(daemon, daemon_port);
  exchange().send(daemon_, {Topic::catalog});
  for (Backoff backoff; !catalog_ && daemon_ != LinkId::none; backoff.pause()) {
    exchange().run();
    read_mail();
  }
  std::optional<Catalog> catalog = std::exchange(catalog_, std::nullopt);
  return daemon_ != LinkId::none ? catalog : std::nullopt;
}

void Service::take(LinkId, const Frame& frame, ConstBytes body) {
  if (frame.topic == Topic::catalog) {
    catalog_ = decode<Catalog>(body).value_or(Catalog{});
    for (auto& plugin : catalog_->plugins) plugin.plugin_name[sizeof plugin.plugin_name - 1] = '\0';
  } else if (frame.topic == Topic::group) {
    GroupTask* task = unanswered_.take(frame.tag);
    if (!task) return;
    task->ids = decode<std::vector<uint64_t>>(body).value_or(std::vector<uint64_t>{});
    complete(*task);
  } else if (frame.topic == Topic::closed) {
    daemon_ = LinkId::none;
    if (!running()) return;
    report("doca_pe_progress",
           misuse(rules::urom_daemon_runs, "the daemon of {} has ended", name()));
    unanswered_.fail_all(DOCA_ERROR_CONNECTION_RESET);
    request_stop();
  }
}

}  // namespace softdpu::urom
