// SPDX-License-Identifier: Apache-2.0
// Threads, and the contexts that activate them.

#include <doca_dpa.h>

#include "doca/dpa/async_ops.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/notification.hpp"
#include "doca/dpa/thread.hpp"
#include "doca/dpa/thread_group.hpp"

namespace softdpu::dpa {
namespace {

template <class Made>
std::unique_ptr<Made> make_on(Context& context) {
  return std::make_unique<Made>(context);
}

}  // namespace
}  // namespace softdpu::dpa

using namespace softdpu;
using namespace softdpu::dpa;

doca_error_t doca_dpa_eu_affinity_create(doca_dpa* dpa, doca_dpa_eu_affinity** affinity) {
  return api::get(__func__, affinity, make_on<Affinity>, dpa);
}

doca_error_t doca_dpa_eu_affinity_destroy(doca_dpa_eu_affinity* affinity) {
  return api::destroy<Affinity>(__func__, affinity);
}

doca_error_t doca_dpa_eu_affinity_set(doca_dpa_eu_affinity* affinity, unsigned int eu_id) {
  return api::call(__func__, &Affinity::set, affinity, eu_id);
}

doca_error_t doca_dpa_eu_affinity_clear(doca_dpa_eu_affinity* affinity) {
  return api::call(__func__, &Affinity::clear, affinity);
}

doca_error_t doca_dpa_eu_affinity_get(doca_dpa_eu_affinity* affinity, unsigned int* eu_id) {
  return api::get(__func__, eu_id, &Affinity::get, affinity);
}

doca_error_t doca_dpa_thread_create(doca_dpa* dpa, doca_dpa_thread** dpa_thread) {
  return api::get(__func__, dpa_thread, make_on<Thread>, dpa);
}

doca_error_t doca_dpa_thread_destroy(doca_dpa_thread* dpa_thread) {
  return api::destroy<Thread>(__func__, dpa_thread);
}

doca_error_t doca_dpa_thread_set_func_arg(doca_dpa_thread* dpa_thread, doca_dpa_func_t* func,
                                          uint64_t arg) {
  return api::call(__func__, &Thread::set_function, dpa_thread, func, arg);
}

doca_error_t doca_dpa_thread_get_func_arg(doca_dpa_thread* dpa_thread, doca_dpa_func_t** func,
                                          uint64_t* arg) {
  return api::call(__func__, &Thread::get_function, dpa_thread, func, arg);
}

doca_error_t doca_dpa_thread_set_local_storage(doca_dpa_thread* dpa_thread,
                                               doca_dpa_dev_uintptr_t dev_ptr) {
  return api::call(__func__, &Thread::set_local_storage, dpa_thread, dev_ptr);
}

doca_error_t doca_dpa_thread_get_local_storage(doca_dpa_thread* dpa_thread,
                                               doca_dpa_dev_uintptr_t* dev_ptr) {
  return api::get(__func__, dev_ptr, &Thread::local_storage, dpa_thread);
}

doca_error_t doca_dpa_thread_set_affinity(doca_dpa_thread* dpa_thread,
                                          const doca_dpa_eu_affinity* affinity) {
  return api::call(__func__, &Thread::set_affinity, dpa_thread, affinity);
}

doca_error_t doca_dpa_thread_get_affinity(doca_dpa_thread* dpa_thread,
                                          const doca_dpa_eu_affinity** affinity) {
  return api::get(__func__, affinity, &Thread::affinity, dpa_thread);
}

doca_error_t doca_dpa_thread_start(doca_dpa_thread* dpa_thread) {
  return api::call(__func__, &Thread::start, dpa_thread);
}

doca_error_t doca_dpa_thread_stop(doca_dpa_thread* dpa_thread) {
  return api::call(__func__, &Thread::stop, dpa_thread);
}

doca_error_t doca_dpa_thread_run(doca_dpa_thread* dpa_thread) {
  return api::call(__func__, &Thread::run, dpa_thread);
}

doca_error_t doca_dpa_thread_get_id(doca_dpa_thread* dpa_thread, uint32_t* dpa_thread_id) {
  return api::get(__func__, dpa_thread_id, &Thread::id, dpa_thread);
}

doca_error_t doca_dpa_thread_group_create(doca_dpa* dpa, unsigned int num_threads,
                                          doca_dpa_tg** tg) {
  return api::get(__func__, tg, &ThreadGroup::create, dpa, num_threads);
}

doca_error_t doca_dpa_thread_group_destroy(doca_dpa_tg* tg) {
  return api::destroy<ThreadGroup>(__func__, tg);
}

doca_error_t doca_dpa_thread_group_get_num_threads(doca_dpa_tg* tg, unsigned int* num_threads) {
  return api::get(__func__, num_threads, &ThreadGroup::size, tg);
}

doca_error_t doca_dpa_thread_group_set_thread(doca_dpa_tg* tg, doca_dpa_thread* thread,
                                              unsigned int rank) {
  return api::call(__func__, &ThreadGroup::set_thread, tg, thread, rank);
}

doca_error_t doca_dpa_thread_group_start(doca_dpa_tg* tg) {
  return api::call(__func__, &ThreadGroup::start, tg);
}

doca_error_t doca_dpa_thread_group_stop(doca_dpa_tg* tg) {
  return api::call(__func__, &ThreadGroup::stop, tg);
}

doca_error_t doca_dpa_completion_create(doca_dpa* dpa, unsigned int queue_size,
                                        doca_dpa_completion** dpa_comp) {
  return api::get(__func__, dpa_comp, &Completion::create, dpa, queue_size);
}

doca_error_t doca_dpa_completion_destroy(doca_dpa_completion* dpa_comp) {
  return api::destroy<Completion>(__func__, dpa_comp);
}

doca_error_t doca_dpa_completion_get_queue_size(doca_dpa_completion* dpa_comp,
                                                unsigned int* queue_size) {
  return api::get(__func__, queue_size, &Completion::queue_size, dpa_comp);
}

doca_error_t doca_dpa_completion_set_thread(doca_dpa_completion* dpa_comp,
                                            doca_dpa_thread* dpa_thread) {
  return api::call(__func__, &Completion::set_thread, dpa_comp, dpa_thread);
}

doca_error_t doca_dpa_completion_get_thread(doca_dpa_completion* dpa_comp,
                                            doca_dpa_thread** dpa_thread) {
  return api::get(__func__, dpa_thread, &Completion::thread, dpa_comp);
}

doca_error_t doca_dpa_completion_start(doca_dpa_completion* dpa_comp) {
  return api::call(__func__, &Completion::start, dpa_comp);
}

doca_error_t doca_dpa_completion_stop(doca_dpa_completion* dpa_comp) {
  return api::call(__func__, &Completion::stop, dpa_comp);
}

doca_error_t doca_dpa_completion_get_dpa_handle(doca_dpa_completion* dpa_comp,
                                                doca_dpa_dev_completion_t* handle) {
  return api::get(__func__, handle, &device_handle_of<Completion>, dpa_comp);
}

doca_error_t doca_dpa_async_ops_create(doca_dpa* dpa, unsigned int queue_size, uint64_t user_data,
                                       doca_dpa_async_ops** async_ops) {
  return api::get(__func__, async_ops, &AsyncOps::create, dpa, queue_size, user_data);
}

doca_error_t doca_dpa_async_ops_destroy(doca_dpa_async_ops* async_ops) {
  return api::destroy<AsyncOps>(__func__, async_ops);
}

doca_error_t doca_dpa_async_ops_get_queue_size(doca_dpa_async_ops* async_ops,
                                               unsigned int* queue_size) {
  return api::get(__func__, queue_size, &AsyncOps::queue_size, async_ops);
}

doca_error_t doca_dpa_async_ops_get_user_data(doca_dpa_async_ops* async_ops, uint64_t* user_data) {
  return api::get(__func__, user_data, &AsyncOps::user_data, async_ops);
}

doca_error_t doca_dpa_async_ops_attach(doca_dpa_async_ops* async_ops,
                                       doca_dpa_completion* dpa_comp) {
  return api::call(__func__, &AsyncOps::attach, async_ops, dpa_comp);
}

doca_error_t doca_dpa_async_ops_start(doca_dpa_async_ops* async_ops) {
  return api::call(__func__, &AsyncOps::start, async_ops);
}

doca_error_t doca_dpa_async_ops_stop(doca_dpa_async_ops* async_ops) {
  return api::call(__func__, &AsyncOps::stop, async_ops);
}

doca_error_t doca_dpa_async_ops_get_dpa_handle(doca_dpa_async_ops* async_ops,
                                               doca_dpa_dev_async_ops_t* handle) {
  return api::get(__func__, handle, &device_handle_of<AsyncOps>, async_ops);
}

doca_error_t doca_dpa_notification_completion_create(
    doca_dpa* dpa, doca_dpa_thread* dpa_thread, doca_dpa_notification_completion** notify_comp) {
  return api::get(__func__, notify_comp, &Notification::create, dpa, dpa_thread);
}

doca_error_t doca_dpa_notification_completion_destroy(
    doca_dpa_notification_completion* notify_comp) {
  return api::destroy<Notification>(__func__, notify_comp);
}

doca_error_t doca_dpa_notification_completion_get_thread(
    doca_dpa_notification_completion* notify_comp, doca_dpa_thread** dpa_thread) {
  return api::get(__func__, dpa_thread, &Notification::thread, notify_comp);
}

doca_error_t doca_dpa_notification_completion_start(doca_dpa_notification_completion* notify_comp) {
  return api::call(__func__, &Notification::start, notify_comp);
}

doca_error_t doca_dpa_notification_completion_stop(doca_dpa_notification_completion* notify_comp) {
  return api::call(__func__, &Notification::stop, notify_comp);
}

doca_error_t doca_dpa_notification_completion_get_dpa_handle(
    doca_dpa_notification_completion* notify_comp, doca_dpa_dev_notification_completion_t* handle) {
  return api::get(__func__, handle, &device_handle_of<Notification>, notify_comp);
}
