// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/api.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/eth/rules.hpp"
#include "wire/port.hpp"

namespace softdpu::eth {

/// The values that one setting may have.
template <class Value>
struct Range {
  const char* name;
  Value least, most;

  Status require(Value value) const {
    if (least <= value && value <= most) return {};
    return misuse(rules::eth_setting_is_valid, "{} is {}, but must be from {} to {}", name, value,
                  least, most);
  }
};

inline constexpr Range<uint32_t> burst_sizes{"the burst size", 1, 32768},
    list_lengths{"the length of a list", 1, 16};
inline constexpr Range<uint8_t> metadata_counts{"the number of metadata words", 0, 1};

/// For success, and for an error.
template <class Callback>
using Callbacks = std::array<Callback, 2>;

/// What a receive queue and a send queue share.
class Queue : public core::Context {
 public:
  template <class Value>
  Status set(Value& setting, std::type_identity_t<Value> value, const Range<Value>& range) {
    SOFTDPU_TRY(require_idle());
    SOFTDPU_TRY(range.require(value));
    setting = value;
    return {};
  }
  Status set(bool& setting, uint8_t value) {
    SOFTDPU_TRY(require_idle());
    setting = value != 0;
    return {};
  }

  Status apply_id(uint16_t id) {
    SOFTDPU_TRY(require_running());
    if (id_) return misuse(rules::eth_id_is_given_once, "{} has the id {}", name(), *id_);
    return status_of(record_id(take_id(id)));
  }
  Result<uint16_t> id() {
    SOFTDPU_TRY(require_running());
    return id_ ? *id_ : record_id(take_id(std::nullopt));
  }

  Status require_enabled(bool is_enabled, const char* feature) const {
    return is_enabled
               ? Status{}
               : misuse(rules::eth_feature_is_enabled, "{} is set to have no {}", name(), feature);
  }

  /// Maps a task's list, if it is no longer than the queue allows.
  Status map(core::Sgl& sgl, const Ref<core::Buffer>& list, core::Use use) const {
    const core::Buffer* const head = list.get();
    if (!head) return handles::explain(list.handle(), core::Buffer::kind);
    if (head->next() && head->count() > max_list_length)
      return misuse(rules::eth_frame_fits, "the list has {} buffers, and {} allows {}",
                    head->count(), name(), max_list_length);
    return sgl.map(*head, *nic_, use);
  }

  uint32_t max_burst_size, max_list_length = 1;
  uint8_t metadata_count = 0;

 protected:
  Queue(const Kind& kind, const core::Device& device, uint32_t burst_size)
      : Context(kind), max_burst_size(burst_size), nic_(device.nic()) {}

  /// With no id, the lowest that is free.
  virtual Result<uint16_t> take_id(std::optional<uint16_t> id) = 0;
  std::shared_ptr<wire::Port> open_port() const {
    return wire::Port::of(nic_->info(), wire::Role::device);
  }

  const std::shared_ptr<core::Nic> nic_;
  std::optional<uint16_t> id_;

 private:
  Result<uint16_t> record_id(Result<uint16_t> taken) {
    if (taken.ok()) id_ = *taken;
    return taken;
  }
};

/// The body of an entry point that changes one setting of a queue of type `Q`.
template <class Q, class Opaque, class Setting, class Owner, class Value, class... Limits>
doca_error_t set_on(Call function, Opaque* handle, Setting Owner::*setting, Value value,
                    const Limits&... range) {
  return api::call(
      function, [&](Q& queue) { return queue.set(queue.*setting, value, range...); }, handle);
}

}  // namespace softdpu::eth
