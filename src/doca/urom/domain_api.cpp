// SPDX-License-Identifier: Apache-2.0
#include <doca_urom.h>

#include "doca/core/engine/task_api.hpp"
#include "doca/urom/domain.hpp"

using namespace softdpu;
using urom::Domain;

doca_error_t doca_urom_domain_create(doca_urom_domain** domain_ctx) {
  return api::get(__func__, domain_ctx, [] { return std::make_unique<Domain>(); });
}

doca_error_t doca_urom_domain_destroy(doca_urom_domain* domain_ctx) {
  return api::destroy<Domain>(__func__, domain_ctx);
}

doca_ctx* doca_urom_domain_as_ctx(doca_urom_domain* domain_ctx) {
  return task_api::as_context<Domain>(__func__, domain_ctx);
}

doca_error_t doca_urom_domain_set_oob(doca_urom_domain* domain_ctx,
                                      doca_urom_domain_oob_coll* oob) {
  return api::call(__func__, &Domain::set_oob, domain_ctx, oob);
}

doca_error_t doca_urom_domain_set_workers(doca_urom_domain* domain_ctx, uint64_t* domain_worker_ids,
                                          doca_urom_worker** workers, size_t workers_cnt) {
  return api::call(__func__, &Domain::set_workers, domain_ctx, domain_worker_ids, workers,
                   workers_cnt);
}

doca_error_t doca_urom_domain_set_buffers_count(doca_urom_domain* domain_ctx, size_t buffers_cnt) {
  return api::call(__func__, &Domain::set_buffer_count, domain_ctx, buffers_cnt);
}

doca_error_t doca_urom_domain_add_buffer(doca_urom_domain* domain_ctx, void* buffer, size_t buf_len,
                                         void* memh, size_t memh_len, void* mkey, size_t mkey_len) {
  return api::call(__func__, &Domain::add_buffer, domain_ctx, buffer, buf_len, memh, memh_len, mkey,
                   mkey_len);
}
