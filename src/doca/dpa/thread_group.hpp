// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/dpa/thread.hpp"

namespace softdpu::dpa {

/// A doca_dpa_tg.
class ThreadGroup final : public Resource {
 public:
  static constexpr Kind kind{"DPA thread group", &Resource::kind};

  static Result<std::unique_ptr<ThreadGroup>> create(Context& context, uint32_t size);
  ThreadGroup(Context& context, uint32_t size) : Resource(kind, context), ranks_(size) {}

  uint32_t size() const { return ranks_.size(); }
  Status set_thread(Thread& thread, uint32_t rank);
  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }

 private:
  std::vector<Ref<Thread>> ranks_;
};

}  // namespace softdpu::dpa
