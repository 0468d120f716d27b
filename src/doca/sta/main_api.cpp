// SPDX-License-Identifier: Apache-2.0
// doca_sta.h, doca_sta_mem.h and doca_sta_task.h.

#include <doca_sta.h>

#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/sta/main_context.hpp"
#include "doca/sta/missing_verbs.hpp"
#include "profile/card.hpp"

using namespace softdpu;
using namespace softdpu::sta;

namespace {

doca_error_t give_limit(Call function, uint32_t* out, uint32_t limit) {
  return api::get(function, out, [limit] { return limit; });
}

doca_error_t give_limit(Call function, const doca_sta* sta, uint32_t* out, uint32_t limit) {
  return api::get(
      function, out, [limit](const MainContext&) { return limit; }, sta);
}

}  // namespace

extern "C" {

doca_error_t doca_sta_cap_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, Card::bf3);
}

doca_error_t doca_sta_create(doca_dev* dev, doca_sta** sta) {
  // On a card the engine runs on this device's DPA. Ours is a thread, and has no use for it.
  const auto body = [](const core::Device&) -> Result<std::unique_ptr<MainContext>> {
    SOFTDPU_TRY(require_card(Card::bf3, "DPA for STA"));
    warn_if_verbs_are_missing("doca_sta_create");
    return std::make_unique<MainContext>();
  };
  return api::get(__func__, sta, body, dev);
}

doca_error_t doca_sta_destroy(doca_sta* sta) { return api::destroy<MainContext>(__func__, sta); }

doca_ctx* doca_sta_as_ctx(doca_sta* sta) {
  return task_api::as_context<MainContext>(__func__, sta);
}

doca_error_t doca_sta_add_dev(doca_sta* sta, doca_dev* dev) {
  return api::call(__func__, &MainContext::add_device, sta, dev);
}

doca_error_t doca_sta_set_max_sta_io(doca_sta* sta, uint16_t max_io_num) {
  return api::call(__func__, &MainContext::set_max_io_contexts, sta, max_io_num);
}

doca_error_t doca_sta_get_max_sta_io(const doca_sta* sta, uint16_t* max_io_num) {
  return api::get(__func__, max_io_num, &MainContext::max_io_contexts, sta);
}

doca_error_t doca_sta_get_max_devs(uint32_t* max_devs) {
  return give_limit(__func__, max_devs, limits::devices);
}

doca_error_t doca_sta_get_max_subsys(uint32_t* max_subsys) {
  return give_limit(__func__, max_subsys, limits::subsystems);
}

doca_error_t doca_sta_get_max_ns_per_subs(uint32_t* max_ns_per_subsys) {
  return give_limit(__func__, max_ns_per_subsys, limits::namespaces_per_subsystem);
}

doca_error_t doca_sta_get_max_qps(uint32_t* max_qps) {
  return give_limit(__func__, max_qps, limits::devices * limits::qps_per_device);
}

doca_error_t doca_sta_get_max_io_threads(uint32_t* max_io_threads) {
  return give_limit(__func__, max_io_threads, limits::io_contexts);
}

doca_error_t doca_sta_get_max_be(uint32_t* max_be) {
  return give_limit(__func__, max_be, limits::back_ends);
}

doca_error_t doca_sta_get_max_qs_per_be(uint32_t* max_qs_per_be) {
  return give_limit(__func__, max_qs_per_be, limits::queues_per_back_end);
}

doca_error_t doca_sta_get_max_io_size(uint32_t* max_io_size) {
  return give_limit(__func__, max_io_size, limits::io_size);
}

doca_error_t doca_sta_get_min_ioccsz(uint32_t* ioccsz) {
  return give_limit(__func__, ioccsz, sizeof(nvme::Submission));
}

doca_error_t doca_sta_get_max_ioccsz(uint32_t* ioccsz) {
  return give_limit(__func__, ioccsz, sizeof(nvme::Submission) + limits::in_capsule_data);
}

doca_error_t doca_sta_get_min_iorcsz(uint32_t* iorcsz) {
  return give_limit(__func__, iorcsz, sizeof(nvme::Completion));
}

doca_error_t doca_sta_get_max_iorcsz(uint32_t* iorcsz) {
  return give_limit(__func__, iorcsz, sizeof(nvme::Completion));
}

doca_error_t doca_sta_get_max_icdoff(uint32_t* icdoff) { return give_limit(__func__, icdoff, 0); }

doca_error_t doca_sta_get_max_io_queue_size(const doca_sta* sta, uint32_t* max_io_queue_size) {
  return give_limit(__func__, sta, max_io_queue_size, limits::queue_size);
}

doca_error_t doca_sta_get_max_io_num_per_dev(const doca_sta* sta, uint32_t* max_ios) {
  return give_limit(__func__, sta, max_ios, limits::passed_up);
}

doca_error_t doca_sta_get_max_num_eus_available(const doca_sta* sta, uint32_t* max_eus) {
  return give_limit(__func__, sta, max_eus, limits::execution_units);
}

doca_error_t doca_sta_get_max_num_connected_qp_per_eu(const doca_sta* sta,
                                                      uint32_t* max_connected_qps) {
  return give_limit(__func__, sta, max_connected_qps, limits::qps_per_device);
}

bool doca_sta_is_logical_block_size_supported(uint32_t size) { return nvme::is_block_size(size); }

doca_error_t doca_sta_mem_allocator_register(const doca_sta* sta, doca_sta_zmalloc_cb_t alloc_cb,
                                             doca_sta_free_cb_t free_cb,
                                             doca_sta_vtophys_cb_t vtophys_cb) {
  const auto body = [](MainContext& context, api::Required<doca_sta_zmalloc_cb_t> allocate,
                       api::Required<doca_sta_free_cb_t> free,
                       api::Required<doca_sta_vtophys_cb_t> translate) {
    return context.set_allocator({allocate, free, translate});
  };
  return api::call(__func__, body, sta, alloc_cb, free_cb, vtophys_cb);
}

doca_task* doca_sta_producer_send_task_as_task(doca_sta_producer_task_send* task) {
  return task_api::as_task<sta::Task>(__func__, task);
}

}  // extern "C"
