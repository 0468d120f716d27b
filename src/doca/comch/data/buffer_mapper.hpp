// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/profile_limits.hpp"
#include "doca/comch/rules.hpp"
#include "doca/core/memory/sgl.hpp"
#include "profile/profile.hpp"

namespace softdpu::comch {

/// Maps the buffers of an endpoint's tasks, within the device's limits.
class BufferMapper {
 public:
  explicit BufferMapper(std::shared_ptr<core::Nic> nic) : nic_(std::move(nic)) {}

  /// A task may have no buffer, which leaves `sgl` empty.
  Status map(core::Sgl& sgl, Ref<const core::Buffer> buffer, core::Use use) const {
    const core::Buffer* list = buffer.get();
    if (!list) [[unlikely]] {
      sgl.map_nothing();
      return buffer.was_set() ? handles::explain(buffer.handle(), core::Buffer::kind) : Status{};
    }
    SOFTDPU_TRY(sgl.map(*list, *nic_, use));
    if (sgl.entries().size() > longest_list_) {
      return misuse(rules::comch_buffer_fits, "{} heads a list of {}; the limit is {}",
                    list->name(), sgl.entries().size(), longest_list_);
    }
    if (sgl.length() > most_bytes_) {
      return misuse(rules::comch_buffer_fits, "{} has {} bytes; the limit is {}", list->name(),
                    sgl.length(), most_bytes_);
    }
    return {};
  }

 private:
  const std::shared_ptr<core::Nic> nic_;
  const uint64_t longest_list_ = limits::max_list_length.value();
  const uint64_t most_bytes_ = limits::max_buffer_size.value();
};

}  // namespace softdpu::comch
