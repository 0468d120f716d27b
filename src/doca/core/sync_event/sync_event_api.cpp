// SPDX-License-Identifier: Apache-2.0
#include <doca_sync_event.h>

#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/core/memory/buffer.hpp"
#include "doca/core/sync_event/sync_event.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

using Role = SyncEvent::Role;
using Location = SyncEvent::Location;

template <Role role>
Status add_cpu(SyncEvent& event, const Device& device) {
  return event.add_location(role, Location::cpu, device.nic());
}

template <Role role>
Status add_dpa(SyncEvent& event, const DpaLink& dpa) {
  return event.add_location(role, Location::dpa, dpa.nic());
}

template <Role role, Location location>
Status add_remote(SyncEvent& event) {
  return event.add_location(role, location, nullptr);
}

Result<uint64_t> read_event(SyncEvent& event) {
  SOFTDPU_TRY(event.require_started());
  return event.value();
}

Status set_event(SyncEvent& event, uint64_t value) {
  SOFTDPU_TRY(event.require_started());
  return event.set(value).status();
}

Result<uint64_t> add_to_event(SyncEvent& event, uint64_t value) {
  SOFTDPU_TRY(event.require_started());
  return event.add(value);
}

template <SyncCondition::Test test>
Status wait_for(SyncEvent& event, uint64_t value, uint64_t mask) {
  SOFTDPU_TRY(event.require_started());
  return event.wait({test, value, mask});
}

Status hand_out(const Result<SyncEvent::Blob>& blob, const uint8_t*& data, size_t& size) {
  SOFTDPU_TRY(blob);
  data = blob->data();
  size = blob->size();
  return {};
}

Status export_pci_blob(SyncEvent& event, const Device&, const uint8_t*& data, size_t& size) {
  return hand_out(event.export_to_pci(), data, size);
}

Status export_net_blob(SyncEvent& event, const uint8_t*& data, size_t& size) {
  return hand_out(event.export_to_net(), data, size);
}

Result<SyncEvent*> event_for_dpa(SyncEvent& event, const DpaLink&) {
  SOFTDPU_TRY(event.require_started());
  return &event;
}

}  // namespace

doca_error_t doca_sync_event_create(doca_sync_event** event) {
  return api::get(__func__, event, [] { return std::make_unique<SyncEvent>(); });
}

doca_error_t doca_sync_event_destroy(doca_sync_event* event) {
  return api::destroy<SyncEvent>(__func__, event);
}

doca_error_t doca_sync_event_add_publisher_location_cpu(doca_sync_event* event, doca_dev* dev) {
  return api::call(__func__, add_cpu<Role::publisher>, event, dev);
}

doca_error_t doca_sync_event_add_publisher_location_dpa(doca_sync_event* event, doca_dpa* dpa) {
  return api::call(__func__, add_dpa<Role::publisher>, event, dpa);
}

doca_error_t doca_sync_event_add_publisher_location_gpu(doca_sync_event*, doca_gpu*) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_sync_event_add_publisher_location_remote_pci(doca_sync_event* event) {
  return api::call(__func__, add_remote<Role::publisher, Location::remote_pci>, event);
}

doca_error_t doca_sync_event_add_subscriber_location_cpu(doca_sync_event* event, doca_dev* dev) {
  return api::call(__func__, add_cpu<Role::subscriber>, event, dev);
}

doca_error_t doca_sync_event_add_subscriber_location_dpa(doca_sync_event* event, doca_dpa* dpa) {
  return api::call(__func__, add_dpa<Role::subscriber>, event, dpa);
}

doca_error_t doca_sync_event_add_subscriber_location_gpu(doca_sync_event*, doca_gpu*) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_sync_event_add_subscriber_location_remote_pci(doca_sync_event* event) {
  return api::call(__func__, add_remote<Role::subscriber, Location::remote_pci>, event);
}

doca_error_t doca_sync_event_add_publisher_location_remote_net(doca_sync_event* event) {
  return api::call(__func__, add_remote<Role::publisher, Location::remote_net>, event);
}

doca_error_t doca_sync_event_set_addr(doca_sync_event* event, uint64_t* addr) {
  return api::call(__func__, &SyncEvent::set_address, event, addr);
}

doca_error_t doca_sync_event_set_doca_buf(doca_sync_event* event, doca_buf* buf) {
  return api::call(__func__, &SyncEvent::set_buffer, event, buf);
}

doca_error_t doca_sync_event_start(doca_sync_event* event) {
  return api::call(__func__, &SyncEvent::start_alone, event);
}

doca_error_t doca_sync_event_stop(doca_sync_event* event) {
  return api::call(__func__, &SyncEvent::stop_alone, event);
}

doca_ctx* doca_sync_event_as_ctx(doca_sync_event* event) {
  return task_api::as_context<SyncEvent>(__func__, event);
}

doca_error_t doca_sync_event_get(doca_sync_event* event, uint64_t* value) {
  return api::get(__func__, value, read_event, event);
}

doca_error_t doca_sync_event_update_set(doca_sync_event* event, uint64_t value) {
  return api::call(__func__, set_event, event, value);
}

doca_error_t doca_sync_event_update_add(doca_sync_event* event, uint64_t value, uint64_t* fetched) {
  return api::get(__func__, fetched, add_to_event, event, value);
}

doca_error_t doca_sync_event_wait_gt(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::greater>, event, value, mask);
}

doca_error_t doca_sync_event_wait_gt_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::greater>, event, value, mask);
}

doca_error_t doca_sync_event_wait_eq(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::equal>, event, value, mask);
}

doca_error_t doca_sync_event_wait_eq_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::equal>, event, value, mask);
}

doca_error_t doca_sync_event_wait_neq(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::not_equal>, event, value, mask);
}

doca_error_t doca_sync_event_wait_neq_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return api::call(__func__, wait_for<SyncCondition::Test::not_equal>, event, value, mask);
}

doca_error_t doca_sync_event_export_to_remote_pci(doca_sync_event* event, doca_dev* dev,
                                                  const uint8_t** data, size_t* sz) {
  return api::call(__func__, export_pci_blob, event, dev, data, sz);
}

doca_error_t doca_sync_event_export_to_remote_net(doca_sync_event* event, const uint8_t** data,
                                                  size_t* sz) {
  return api::call(__func__, export_net_blob, event, data, sz);
}

doca_error_t doca_sync_event_create_from_export(doca_dev* dev, const uint8_t* data, size_t sz,
                                                doca_sync_event** event) {
  return api::get(__func__, event, &SyncEvent::import, dev, SyncEvent::Blob(data, sz));
}

doca_error_t doca_sync_event_remote_net_create_from_export(doca_dev* dev, const uint8_t* data,
                                                           size_t sz,
                                                           doca_sync_event_remote_net** event) {
  return api::get(__func__, event, &RemoteSyncEvent::import, dev, SyncEvent::Blob(data, sz));
}

doca_error_t doca_sync_event_remote_net_destroy(doca_sync_event_remote_net* event) {
  return api::destroy<RemoteSyncEvent>(__func__, event);
}

doca_error_t doca_sync_event_get_dpa_handle(doca_sync_event* event, doca_dpa* dpa,
                                            doca_dpa_dev_sync_event_t* dpa_dev_se_handle) {
  return api::get(__func__, dpa_dev_se_handle, event_for_dpa, event, dpa);
}

doca_error_t doca_sync_event_remote_net_get_dpa_handle(
    doca_sync_event_remote_net* event, doca_dpa* dpa,
    doca_dpa_dev_sync_event_remote_net_t* dpa_remote_event) {
  return api::get(
      __func__, dpa_remote_event, [](RemoteSyncEvent& found, DpaLink&) { return &found; }, event,
      dpa);
}

doca_error_t doca_sync_event_get_gpu_handle(doca_sync_event*, doca_gpu*,
                                            doca_gpu_dev_sync_event_t**) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_sync_event_remote_net_get_gpu_handle(doca_sync_event_remote_net*, doca_gpu*,
                                                       doca_gpu_dev_sync_event_remote_net_t*) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_sync_event_cap_is_create_from_export_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_is_export_to_dpa_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_is_export_to_remote_net_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_is_export_to_remote_pci_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_remote_net_is_create_from_export_supported(
    const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_remote_net_is_export_to_dpa_supported(
    const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_task_get_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_task_notify_set_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_task_notify_add_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_task_wait_eq_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_task_wait_neq_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_sync_event_cap_is_export_to_gpu_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo, false);
}

doca_error_t doca_sync_event_cap_remote_net_is_export_to_gpu_supported(
    const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo, false);
}

doca_error_t doca_sync_event_task_get_set_conf(
    doca_sync_event* event, doca_sync_event_task_get_completion_cb_t completion_cb,
    doca_sync_event_task_get_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &SyncEvent::gets, event, completion_cb, error_cb, num_tasks);
}

doca_error_t doca_sync_event_task_get_alloc_init(doca_sync_event* event, uint64_t* ret_val_ptr,
                                                 doca_data user_data,
                                                 doca_sync_event_task_get** task) {
  return task_api::allocate(__func__, task, &SyncEvent::gets, event, user_data, ret_val_ptr);
}

doca_task* doca_sync_event_task_get_as_doca_task(doca_sync_event_task_get* task) {
  return task_api::as_task<SyncGetTask>(__func__, task);
}

uint64_t* doca_sync_event_task_get_get_ret_val_ptr(const doca_sync_event_task_get* task) {
  return task_api::get<uint64_t*>(__func__, &SyncGetTask::result, task);
}

void doca_sync_event_task_get_set_ret_val_ptr(doca_sync_event_task_get* task,
                                              uint64_t* ret_val_ptr) {
  task_api::set(__func__, &SyncGetTask::result, task, ret_val_ptr);
}

doca_error_t doca_sync_event_task_notify_set_set_conf(
    doca_sync_event* event, doca_sync_event_task_notify_set_completion_cb_t completion_cb,
    doca_sync_event_task_notify_set_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &SyncEvent::sets, event, completion_cb, error_cb, num_tasks);
}

doca_error_t doca_sync_event_task_notify_set_alloc_init(doca_sync_event* event, uint64_t set_val,
                                                        doca_data user_data,
                                                        doca_sync_event_task_notify_set** task) {
  return task_api::allocate(__func__, task, &SyncEvent::sets, event, user_data, set_val);
}

doca_task* doca_sync_event_task_notify_set_as_doca_task(doca_sync_event_task_notify_set* task) {
  return task_api::as_task<SyncSetTask>(__func__, task);
}

uint64_t doca_sync_event_task_notify_set_get_set_val(const doca_sync_event_task_notify_set* task) {
  return task_api::get<uint64_t>(__func__, &SyncSetTask::value, task);
}

void doca_sync_event_task_notify_set_set_set_val(doca_sync_event_task_notify_set* task,
                                                 uint64_t set_val) {
  task_api::set(__func__, &SyncSetTask::value, task, set_val);
}

doca_error_t doca_sync_event_task_notify_add_set_conf(
    doca_sync_event* event, doca_sync_event_task_notify_add_completion_cb_t completion_cb,
    doca_sync_event_task_notify_add_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &SyncEvent::adds, event, completion_cb, error_cb, num_tasks);
}

doca_error_t doca_sync_event_task_notify_add_alloc_init(doca_sync_event* event, uint64_t inc_val,
                                                        uint64_t* fetched_val_ptr,
                                                        doca_data user_data,
                                                        doca_sync_event_task_notify_add** task) {
  return task_api::allocate(__func__, task, &SyncEvent::adds, event, user_data, inc_val,
                            fetched_val_ptr);
}

doca_task* doca_sync_event_task_notify_add_as_doca_task(doca_sync_event_task_notify_add* task) {
  return task_api::as_task<SyncAddTask>(__func__, task);
}

uint64_t doca_sync_event_task_notify_add_get_inc_val(const doca_sync_event_task_notify_add* task) {
  return task_api::get<uint64_t>(__func__, &SyncAddTask::increment, task);
}

void doca_sync_event_task_notify_add_set_inc_val(doca_sync_event_task_notify_add* task,
                                                 uint64_t inc_val) {
  task_api::set(__func__, &SyncAddTask::increment, task, inc_val);
}

uint64_t* doca_sync_event_task_notify_add_get_fetched_val_ptr(
    const doca_sync_event_task_notify_add* task) {
  return task_api::get<uint64_t*>(__func__, &SyncAddTask::fetched, task);
}

void doca_sync_event_task_notify_add_set_fetched_val_ptr(doca_sync_event_task_notify_add* task,
                                                         uint64_t* fetched_val_ptr) {
  task_api::set(__func__, &SyncAddTask::fetched, task, fetched_val_ptr);
}

doca_error_t doca_sync_event_task_wait_eq_set_conf(
    doca_sync_event* event, doca_sync_event_task_wait_eq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_eq_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &SyncEvent::equal_waits, event, completion_cb, error_cb,
                             num_tasks);
}

doca_error_t doca_sync_event_task_wait_eq_alloc_init(doca_sync_event* event, uint64_t wait_val,
                                                     uint64_t mask, doca_data user_data,
                                                     doca_sync_event_task_wait_eq** task) {
  return task_api::allocate(__func__, task, &SyncEvent::equal_waits, event, user_data, wait_val,
                            mask);
}

doca_task* doca_sync_event_task_wait_eq_as_doca_task(doca_sync_event_task_wait_eq* task) {
  return task_api::as_task<SyncWaitEqualTask>(__func__, task);
}

uint64_t doca_sync_event_task_wait_eq_get_wait_val(const doca_sync_event_task_wait_eq* task) {
  return task_api::get<uint64_t>(__func__, &SyncWaitEqualTask::value, task);
}

void doca_sync_event_task_wait_eq_set_wait_val(doca_sync_event_task_wait_eq* task,
                                               uint64_t wait_val) {
  task_api::set(__func__, &SyncWaitEqualTask::value, task, wait_val);
}

uint64_t doca_sync_event_task_wait_eq_get_mask(const doca_sync_event_task_wait_eq* task) {
  return task_api::get<uint64_t>(__func__, &SyncWaitEqualTask::mask, task);
}

void doca_sync_event_task_wait_eq_set_mask(doca_sync_event_task_wait_eq* task, uint64_t mask) {
  task_api::set(__func__, &SyncWaitEqualTask::mask, task, mask);
}

doca_error_t doca_sync_event_task_wait_neq_set_conf(
    doca_sync_event* event, doca_sync_event_task_wait_neq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_neq_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &SyncEvent::not_equal_waits, event, completion_cb, error_cb,
                             num_tasks);
}

doca_error_t doca_sync_event_task_wait_neq_alloc_init(doca_sync_event* event, uint64_t wait_val,
                                                      uint64_t mask, doca_data user_data,
                                                      doca_sync_event_task_wait_neq** task) {
  return task_api::allocate(__func__, task, &SyncEvent::not_equal_waits, event, user_data, wait_val,
                            mask);
}

doca_task* doca_sync_event_task_wait_neq_as_doca_task(doca_sync_event_task_wait_neq* task) {
  return task_api::as_task<SyncWaitNotEqualTask>(__func__, task);
}

uint64_t doca_sync_event_task_wait_neq_get_wait_val(const doca_sync_event_task_wait_neq* task) {
  return task_api::get<uint64_t>(__func__, &SyncWaitNotEqualTask::value, task);
}

void doca_sync_event_task_wait_neq_set_wait_val(doca_sync_event_task_wait_neq* task,
                                                uint64_t wait_val) {
  task_api::set(__func__, &SyncWaitNotEqualTask::value, task, wait_val);
}

uint64_t doca_sync_event_task_wait_neq_get_mask(const doca_sync_event_task_wait_neq* task) {
  return task_api::get<uint64_t>(__func__, &SyncWaitNotEqualTask::mask, task);
}

void doca_sync_event_task_wait_neq_set_mask(doca_sync_event_task_wait_neq* task, uint64_t mask) {
  task_api::set(__func__, &SyncWaitNotEqualTask::mask, task, mask);
}
