// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev_buf.h>

#include "doca/core/sync_event/sync_event.hpp"
#include "doca/dpa/completion.hpp"

namespace softdpu::dpa {

class AsyncQueue;

/// A doca_dpa_async_ops: an ordered queue of copies and waits that kernels post.
class AsyncOps final : public Resource {
 public:
  static constexpr Kind kind{"DPA async ops context", &Resource::kind};

  static Result<std::unique_ptr<AsyncOps>> create(Context& context, uint32_t queue_size,
                                                  uint64_t user_data);
  AsyncOps(Context& context, uint32_t queue_size, uint32_t user_data);
  ~AsyncOps() override;

  uint32_t queue_size() const { return queue_size_; }
  uint64_t user_data() const { return user_data_; }
  Status attach(Completion& completion);
  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }

  // For kernels.
  Status post_copy(doca_dpa_dev_mmap_t to_mmap, uint64_t to, doca_dpa_dev_mmap_t from_mmap,
                   uint64_t from, size_t length, uint32_t flags);
  Status post_buffer_copy(doca_dpa_dev_buf_t to, doca_dpa_dev_buf_t from, uint32_t flags);
  Status post_wait_greater(core::SyncEvent& event, uint64_t value);
  Status post_wait_not_equal(core::SyncEvent& event, uint64_t value);

 private:
  Status post_between(const doca_dpa_dev_buf& to, const doca_dpa_dev_buf& from, uint32_t flags);
  Status post_wait(core::SyncEvent& event, core::SyncCondition condition);

  const uint32_t queue_size_;
  const uint32_t user_data_;
  Ref<Completion> completion_;
  const std::shared_ptr<AsyncQueue> queue_;
};

}  // namespace softdpu::dpa
