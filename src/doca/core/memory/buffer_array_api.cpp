// SPDX-License-Identifier: Apache-2.0
#include <doca_buf_array.h>

#include "base/api/api.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/kernel_memory.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/core/memory/mmap.hpp"

namespace softdpu::core {
namespace {

/// A doca_buf_arr. Kernels read and write its records directly, through the inline functions of
/// doca_dpa_dev_buf.h, so their layout is fixed.
class BufferArray final : public Object {
 public:
  static constexpr Kind kind{"buffer array"};

  static Result<std::unique_ptr<BufferArray>> create(size_t count) {
    if (count == 0) return misuse(rules::buffers_have_size, "the number of elements is 0");
    if (constexpr size_t most = size_t{1} << 24; count > most) {
      return misuse(rules::buffers_are_few_enough, "{} buffers were asked for; an array holds {}",
                    count, most);
    }
    return std::make_unique<BufferArray>(count);
  }

  explicit BufferArray(size_t count) : Object(kind), count_(count) {}

  Status set_layout(Mmap& mmap, size_t element_size, uint64_t offset) {
    SOFTDPU_TRY(require_stopped());
    if (element_size == 0) return misuse(rules::buffers_have_size, "the element size is 0");
    mmap_ = mmap;
    element_size_ = element_size;
    offset_ = offset;
    return {};
  }

  Status set_target(DpaLink& dpa) {
    SOFTDPU_TRY(require_stopped());
    dpa_ = dpa;
    return {};
  }

  Status start();
  void stop() {
    header_.records = nullptr;
    shared_records_.reset();
    shared_header_.reset();
    records_ = std::vector<Record>();
  }

  Result<doca_dpa_dev_buf_arr_t> dpa_handle() const {
    if (!header_.records) return misuse(rules::buffers_are_started, "{} is not started", name());
    return address_of(&header_);
  }

 private:
  struct alignas(32) Record {
    uint64_t address, length;
    doca_dpa_dev_mmap_t mmap;
  };
  static_assert(sizeof(Record) == 32);

  struct alignas(64) Header {
    Record* records = nullptr;  // while started
  };

  Status require_stopped() const {
    if (!header_.records) return {};
    return misuse(rules::buffers_set_before_start, "{} is already started", name());
  }

  size_t count_;
  size_t element_size_ = 0;
  uint64_t offset_ = 0;
  Ref<Mmap> mmap_;
  Ref<DpaLink> dpa_;
  std::vector<Record> records_;
  Header header_;
  std::optional<KernelMemory> shared_records_, shared_header_;
};

Status BufferArray::start() {
  SOFTDPU_TRY(require_stopped());
  Mmap* mmap = mmap_.get();
  const DpaLink* dpa = dpa_.get();
  if (!mmap || !dpa) {
    return misuse(rules::array_is_configured, "{} has no {}", name(),
                  mmap ? "DPA context" : "mmap");
  }
  if (!mmap->started())
    return misuse(rules::buffer_mmap_is_started, "{} is not started", mmap->name());
  const AddressRange range = mmap->range();
  if (offset_ > range.length || count_ > (range.length - offset_) / element_size_) {
    return misuse(rules::array_fits_mmap,
                  "{} elements of {} bytes, from offset {}, do not fit the {} bytes of {}", count_,
                  element_size_, offset_, range.length, mmap->name());
  }
  const auto handle = mmap->dpa_handle(*dpa->nic());
  SOFTDPU_TRY(handle);

  records_.resize(count_);
  for (size_t index = 0; index < count_; ++index) {
    records_[index] = {range.start + offset_ + index * element_size_, element_size_, *handle};
  }
  shared_records_.emplace(std::as_bytes(std::span(records_)), "the buffers of " + name());
  shared_header_.emplace(std::as_bytes(std::span(&header_, 1)), name());
  header_.records = records_.data();
  return {};
}

}  // namespace
}  // namespace softdpu::core

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_buf_arr_create(size_t num_elem, doca_buf_arr** buf_arr) {
  return api::get(__func__, buf_arr, BufferArray::create, num_elem);
}

doca_error_t doca_buf_arr_destroy(doca_buf_arr* buf_arr) {
  return api::destroy<BufferArray>(__func__, buf_arr);
}

doca_error_t doca_buf_arr_set_params(doca_buf_arr* buf_arr, doca_mmap* mmap, size_t elem_size,
                                     uint64_t start_offset) {
  return api::call(__func__, &BufferArray::set_layout, buf_arr, mmap, elem_size, start_offset);
}

doca_error_t doca_buf_arr_set_target_dpa(doca_buf_arr* buf_arr, doca_dpa* dpa_handler) {
  return api::call(__func__, &BufferArray::set_target, buf_arr, dpa_handler);
}

doca_error_t doca_buf_arr_start(doca_buf_arr* buf_arr) {
  return api::call(__func__, &BufferArray::start, buf_arr);
}

doca_error_t doca_buf_arr_stop(doca_buf_arr* buf_arr) {
  return api::call(__func__, &BufferArray::stop, buf_arr);
}

doca_error_t doca_buf_arr_get_dpa_handle(const doca_buf_arr* buf_arr,
                                         doca_dpa_dev_buf_arr_t* dpa_buf_arr) {
  return api::get(__func__, dpa_buf_arr, &BufferArray::dpa_handle, buf_arr);
}

doca_error_t doca_buf_arr_set_target_gpu(doca_buf_arr*, doca_gpu*) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_buf_arr_get_gpu_handle(const doca_buf_arr*, doca_gpu_buf_arr**) {
  return api::not_supported(__func__, "GPU");
}
