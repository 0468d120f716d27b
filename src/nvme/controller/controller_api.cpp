// SPDX-License-Identifier: Apache-2.0
#include <doca_sta_be.h>

#include <cstdio>

#include "base/api/api.hpp"
#include "base/os/signals.hpp"
#include "doca/sta/allocator.hpp"
#include "nvme/controller/controller.hpp"
#include "nvme/controller/rules.hpp"

using namespace softdpu;
using namespace softdpu::nvme;

namespace {

/// Hands a refusal's cause to the program, or prints it.
doca_error_t explain_refusal(Call function, const Refusal& refusal, char* cause,
                             size_t cause_size) {
  if (cause) {
    std::snprintf(cause, cause_size, "%s", refusal.cause.c_str());
  } else {
    report_as(function, error_name(refusal.code),
              Status(rules::nvme_file_is_usable, refusal.cause));
  }
  return refusal.code;
}

template <class Value>
doca_error_t get_shape(Call function, const softdpu_nvme* controller, uint32_t nsid,
                       Value BackingFile::Shape::*field, Value* out) {
  const auto body = [=](const Controller& found) -> Result<Value> {
    if (const BackingFile* file = found.find(nsid)) return file->shape().*field;
    return DOCA_ERROR_NOT_FOUND;
  };
  return api::get(function, out, body, controller);
}

/// The whole of an entry point that does something to a namespace and returns an NVMe status.
template <class Act>
uint16_t act_on_namespace(Call function, softdpu_nvme* controller, uint32_t nsid, Act act) {
  const auto body = [&](const Controller& found) {
    BackingFile* file = found.find(nsid);
    return file ? act(*file) : do_not_retry(NVME_SC_INVALID_NS);
  };
  return api::value<uint16_t>(function, NVME_SC_INTERNAL, body, controller);
}

}  // namespace

extern "C" {

doca_error_t softdpu_nvme_create(softdpu_nvme** controller) {
  return api::get(__func__, controller, [] { return std::make_unique<Controller>(); });
}

doca_error_t softdpu_nvme_destroy(softdpu_nvme* controller) {
  return api::destroy<Controller>(__func__, controller);
}

doca_error_t softdpu_nvme_add_namespace(softdpu_nvme* controller, const char* path,
                                        uint32_t block_size, uint32_t flags, uint32_t* nsid,
                                        char* cause, size_t cause_size) {
  const Call function = __func__;
  const auto body = [=](Controller& found, std::string_view name) -> Result<uint32_t> {
    const auto added = found.add_namespace(std::string(name), block_size, flags);
    if (const Refusal* refusal = std::get_if<Refusal>(&added))
      return explain_refusal(function, *refusal, cause, cause_size);
    return std::get<uint32_t>(added);
  };
  if (cause && cause_size != 0) *cause = '\0';
  return api::get(__func__, nsid, body, controller, path);
}

doca_error_t softdpu_nvme_get_block_count(const softdpu_nvme* controller, uint32_t nsid,
                                          uint64_t* blocks) {
  return get_shape(__func__, controller, nsid, &BackingFile::Shape::blocks, blocks);
}

doca_error_t softdpu_nvme_get_block_size(const softdpu_nvme* controller, uint32_t nsid,
                                         uint32_t* block_size) {
  return get_shape(__func__, controller, nsid, &BackingFile::Shape::block_size, block_size);
}

doca_error_t softdpu_nvme_queue_create(softdpu_nvme* controller, doca_dev* dev, uint32_t depth,
                                       softdpu_nvme_queue_layout* layout,
                                       softdpu_nvme_queue** queue) {
  const auto body = [=](Controller& found, softdpu_nvme_queue_layout& out) {
    Result<Queue*> made = found.create_queue(dev, depth);
    if (made.ok()) out = (*made)->layout();
    return made;
  };
  return api::get(__func__, queue, body, controller, layout);
}

doca_error_t softdpu_nvme_queue_destroy(softdpu_nvme_queue* queue) {
  return api::destroy<Queue>(__func__, queue);
}

doca_error_t softdpu_nvme_queue_process(softdpu_nvme_queue* queue) {
  const auto body = [](Queue& found) -> Status {
    SOFTDPU_TRY(found.require_unclaimed());
    const WriteSignalGuard guard;
    found.process();
    return {};
  };
  return api::call(__func__, body, queue);
}

doca_error_t softdpu_nvme_add_sta_queue(softdpu_nvme* controller, doca_dev* dev,
                                        doca_sta_be_handle* be, uint32_t depth,
                                        doca_sta_be_q_handle** be_queue) {
  softdpu_nvme_queue_layout layout{};
  softdpu_nvme_queue* queue = nullptr;
  if (const doca_error_t error = softdpu_nvme_queue_create(controller, dev, depth, &layout, &queue))
    return error;
  const doca_error_t error =
      doca_sta_be_add_queue(be, layout.sq, layout.doorbells, layout.sq_doorbell_offset, layout.cq,
                            layout.doorbells, layout.cq_doorbell_offset, be_queue);
  if (error) softdpu_nvme_queue_destroy(queue);
  return error;
}

uint16_t softdpu_nvme_discard(softdpu_nvme* controller, uint32_t nsid, uint64_t lba,
                              uint64_t blocks) {
  return act_on_namespace(__func__, controller, nsid, [=](BackingFile& file) {
    return file.discard({nsid, lba, blocks}, {});
  });
}

uint16_t softdpu_nvme_discard_if(softdpu_nvme* controller, uint32_t nsid, uint64_t lba,
                                 uint64_t blocks, softdpu_nvme_is_wanted_cb_t is_wanted,
                                 void* context) {
  return act_on_namespace(__func__, controller, nsid, [=](BackingFile& file) {
    return file.discard({nsid, lba, blocks}, {is_wanted, context});
  });
}

uint16_t softdpu_nvme_write_zeroes(softdpu_nvme* controller, uint32_t nsid, uint64_t lba,
                                   uint64_t blocks, bool deallocate) {
  return act_on_namespace(__func__, controller, nsid, [=](BackingFile& file) {
    return file.write_zeroes({nsid, lba, blocks}, deallocate, {});
  });
}

uint16_t softdpu_nvme_write_zeroes_if(softdpu_nvme* controller, uint32_t nsid, uint64_t lba,
                                      uint64_t blocks, bool deallocate,
                                      softdpu_nvme_is_wanted_cb_t is_wanted, void* context) {
  return act_on_namespace(__func__, controller, nsid, [=](BackingFile& file) {
    return file.write_zeroes({nsid, lba, blocks}, deallocate, {is_wanted, context});
  });
}

uint16_t softdpu_nvme_flush(softdpu_nvme* controller, uint32_t nsid) {
  return api::value<uint16_t>(__func__, NVME_SC_INTERNAL, &Controller::flush, controller, nsid);
}

void* softdpu_nvme_zmalloc(size_t size, size_t align, uint64_t* phys_addr) {
  return sta::allocate_plainly(size, align, phys_addr);
}

void softdpu_nvme_free(void* buf) { sta::free_plainly(buf); }

uint64_t softdpu_nvme_vtophys(const void* buf, uint32_t size) {
  return sta::translate_plainly(buf, size);
}

}  // extern "C"
