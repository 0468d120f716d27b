// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/offload.hpp"

#include <doca_sta_stats.h>
#include <fmt/format.h>

#include "nvme/target/doca.hpp"
#include "nvme/target/io_queue.hpp"

namespace softdpu::nvmf::target {
namespace {

constexpr uint32_t back_end_depth = 1024;
constexpr uint16_t queues_for_each_host = 128;

void free_when_done(Task task, doca_data) { free_task(task); }

uint64_t counter(std::span<const doca_sta_eu_ctr_entry> entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &doca_sta_eu_ctr_entry::name);
  return found == entries.end() ? 0 : *found->val;
}

}  // namespace

Offload::Offload(const Subsystem& subsystem, Drive& drive, Devices& opened, ibv_context* device,
                 Log warn)
    : warn_(std::move(warn)), devices_(opened) {
  open_devices(device);
  start_engine();
  map_namespaces(subsystem, drive);
  start_io();
}

Offload::~Offload() {
  io_running_.reset();
  io_.reset();
  try {
    unmap_namespaces();
  } catch (const std::exception& error) {
    warn_(error.what());  // what is left goes with the context
  }
}

void Offload::open_devices(ibv_context* only) {
  doca_devinfo** first = nullptr;
  uint32_t count = 0;
  check(doca_devinfo_create_list(&first, &count), "list the devices");
  const Owned<doca_devinfo*, doca_devinfo_destroy_list> list(first);
  const auto most = obtain<uint32_t>("read a limit", doca_sta_get_max_devs);
  for (doca_devinfo* info : std::span(first, count)) {
    std::array<char, DOCA_DEVINFO_IBDEV_NAME_SIZE> text{};
    check(doca_devinfo_get_ibdev_name(info, text.data(), text.size()), "name a device");
    const std::string name = text.data();
    const bool is_wanted = !only || name == ibv_get_device_name(only->device);
    if (is_wanted && devices_.size() < most && doca_sta_cap_is_supported(info) == DOCA_SUCCESS) {
      devices_[name].reset(obtain<doca_dev*>("open a device", doca_dev_open, info));
    }
  }
  if (devices_.empty()) throw std::runtime_error("no device supports STA");
}

void Offload::start_engine() {
  engine_.reset(obtain<doca_pe*>("create a progress engine", doca_pe_create));
  check(doca_pe_set_event_mode(engine_.get(), DOCA_PE_EVENT_MODE_PROGRESS_ALL), "set the mode");

  doca_dev* const control_device = devices_.begin()->second.get();
  sta_.reset(obtain<doca_sta*>("create the STA context", doca_sta_create, control_device));
  doca_sta* const sta = sta_.get();
  for (const auto& [name, device] : devices_) {
    check(doca_sta_add_dev(sta, device.get()), "add a device");
  }
  const char* const doing = "configure the STA context";
  check(doca_sta_set_max_sta_io(sta, 1), doing);
  check(doca_sta_subsystem_task_rm_ns_set_conf(sta, free_when_done, free_when_done), doing);
  check(doca_sta_be_task_destroy_queue_set_conf(sta, free_when_done, free_when_done), doing);
  check(doca_sta_event_be_timeout_register_cb(sta, on_timeout, {.ptr = this}), doing);
  check(doca_sta_event_eu_err_register_cb(sta, on_engine_error, {.ptr = this}), doing);
  check(doca_sta_event_cqe_notify_register_cb(sta, on_failed_command, {.ptr = this}), doing);
  sta_running_.emplace(engine_.get(), doca_sta_as_ctx(sta));
}

void Offload::map_namespaces(const Subsystem& subsystem, Drive& drive) {
  // With an SSD, the program would make an I/O queue on it and call doca_sta_be_add_queue().
  check(doca_sta_be_create(sta_.get(), &back_end_), "create a back end");
  check(softdpu_nvme_add_sta_queue(drive.get(), devices_.begin()->second.get(), back_end_,
                                   back_end_depth, &back_end_queue_),
        "give the engine a queue of the drive");

  check(doca_sta_subsystem_create(sta_.get(), subsystem.nqn.c_str(), &subsystem_),
        "create the subsystem");
  for (const auto& [name, device] : devices_) {
    check(doca_sta_subsystem_add_dev(subsystem_, device.get()), "add a device to the subsystem");
  }
  for (const Namespace& space : subsystem.namespaces) {
    namespaces_.push_back(obtain<doca_sta_ns_handle*>("map a namespace", doca_sta_subsystem_add_ns,
                                                      subsystem_, space.id, space.block_size,
                                                      space.id, back_end_));
  }
}

void Offload::unmap_namespaces() {
  const auto run = [&](Task task) {
    submit(task);
    while (obtain<size_t>("count tasks", doca_pe_get_num_inflight_tasks, engine_.get()) > 0) {
      doca_pe_progress(engine_.get());
    }
  };
  for (doca_sta_ns_handle* space : namespaces_) {
    run(obtain<Task>("remove a namespace", doca_sta_subsystem_task_rm_ns_alloc_init, subsystem_,
                     space, doca_data{}));
  }
  run(obtain<Task>("remove the drive's queue", doca_sta_be_destroy_queue_task_alloc_init,
                   back_end_queue_, doca_data{}));
  check(doca_sta_be_destroy(back_end_), "destroy the back end");
  check(doca_sta_subsystem_destroy(subsystem_), "destroy the subsystem");
}

void Offload::start_io() {
  io_.reset(obtain<doca_sta_io*>("create an I/O context", doca_sta_io_create, sta_.get()));
  IoQueue::register_callbacks(io());
  io_running_.emplace(engine_.get(), doca_sta_io_as_ctx(io()));
}

Limits Offload::limits() const {
  const char* const doing = "read a limit";
  const auto entries = obtain<uint32_t>(doing, doca_sta_get_max_io_queue_size, sta_.get());
  return {
      .queues = {.io_queues = queues_for_each_host, .admin_entries = 128, .io_entries = entries},
      .max_transfer = std::bit_floor(obtain<uint32_t>(doing, doca_sta_get_max_io_size)),
      .capsule_size = obtain<uint32_t>(doing, doca_sta_get_max_ioccsz)};
}

doca_dev* Offload::device_for(ibv_context* device) const {
  const std::string name = ibv_get_device_name(device->device);
  const auto found = devices_.find(name);
  if (found == devices_.end()) throw std::runtime_error("STA does not serve the device " + name);
  return found->second.get();
}

void Offload::progress() {
  // A bounded turn, so that a flood of commands does not keep the admin queues waiting.
  for (int turn = 0; turn < 256 && doca_pe_progress(engine_.get());) ++turn;
  if (std::exchange(failed_, false)) throw std::runtime_error("the STA engine has failed");
}

int Offload::request_notification() {
  check(doca_pe_request_notification(engine_.get()), "request a notification");
  return obtain<doca_notification_handle_t>("get a handle", doca_pe_get_notification_handle,
                                            engine_.get());
}

uint64_t Offload::count(std::string_view name) const {
  const char* const doing = "read the statistics";
  auto unit_count = obtain<uint32_t>(doing, doca_sta_get_max_num_eus_available, sta_.get());
  std::vector<doca_sta_eu_handle*> units(unit_count);
  check(doca_sta_get_eu_handle(sta_.get(), units.data(), &unit_count), doing);
  uint64_t total = 0;
  for (doca_sta_eu_handle* unit : std::span(units).first(unit_count)) {
    const doca_sta_eu_ctr_entry* entries = nullptr;
    const auto size = obtain<uint16_t>(doing, doca_sta_get_eu_stats, unit, &entries);
    total += counter({entries, size}, name);
  }
  return total;
}

Traffic Offload::traffic(uint32_t nsid) const {
  const doca_sta_eu_ctr_entry* entries = nullptr;
  const auto size = obtain<uint16_t>("read the statistics", doca_sta_get_ns_stats, subsystem_,
                                     namespaces_.at(nsid - 1), &entries);
  const auto value = [&](std::string_view name) { return counter({entries, size}, name); };
  return {value("reads"),      value("writes"),        value("flushes"),
          value("read_bytes"), value("written_bytes"), value("errors")};
}

void Offload::on_timeout(const doca_sta_event_be_timeout*, doca_data self) {
  static_cast<Offload*>(self.ptr)->warn_("the disk took too long, and a command has failed");
}

void Offload::on_engine_error(const doca_sta_event_eu_err* event, doca_data self) {
  Offload& offload = *static_cast<Offload*>(self.ptr);
  bool is_fatal = false;
  doca_sta_event_eu_err_is_fatal_error(event, &is_fatal);
  offload.failed_ |= is_fatal;
  offload.warn_("the STA engine reports an error");
}

void Offload::on_failed_command(const doca_sta_event_cqe_notify* event, doca_data self) {
  Offload& offload = *static_cast<Offload*>(self.ptr);
  doca_sta_nvme_completion_t completion{};
  uint8_t opcode = 0;
  uint16_t command_id = 0, nsid = 0;
  uint64_t block = 0;
  doca_sta_event_cqe_notify_get_cqe(event, completion);
  doca_sta_event_cqe_notify_get_capsule_params(event, &opcode, &command_id, &nsid, &block);
  const Status status = load<Completion>(bytes_of(completion)).status();
  if (!offload.reported_.insert(status).second) return;
  offload.warn_(
      fmt::format("opcode {:#04x} failed at block {} of namespace {}: {}. Further "
                  "failures with this status are only counted",
                  opcode, block, nsid, describe(status)));
}

Offload::Running::Running(doca_pe* engine, doca_ctx* context) : engine_(engine), context_(context) {
  check(doca_pe_connect_ctx(engine, context), "connect a context");
  const doca_error_t result = doca_ctx_start(context);
  if (result != DOCA_ERROR_IN_PROGRESS) check(result, "start a context");
  settle();
}

Offload::Running::~Running() {
  doca_ctx_stop(context_);
  settle();
}

void Offload::Running::settle() const {
  doca_ctx_states state{};
  while (doca_ctx_get_state(context_, &state) == DOCA_SUCCESS &&
         (state == DOCA_CTX_STATE_STARTING || state == DOCA_CTX_STATE_STOPPING)) {
    doca_pe_progress(engine_);
  }
}

}  // namespace softdpu::nvmf::target
