// SPDX-License-Identifier: Apache-2.0
#include <bit>

#include "doca/dpa/completion.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

constexpr uint32_t highest_service_level = 15;

Status check_between(const Rule& rule, const char* what, uint32_t value, uint32_t least,
                     uint32_t most) {
  if (value >= least && value <= most) return {};
  return misuse(rule, "{} is {}, and must be from {} to {}", what, value, least, most);
}

uint32_t mtu_bytes(ibv_mtu mtu) { return 128U << mtu; }

}  // namespace

Status Context::require_dpa(const Rule& rule) const {
  return on_dpa() ? Status{} : misuse(rule, "the data path of {} is on the CPU", name());
}

Status Context::set_send_queue_size(uint32_t size) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_supported, "the send queue's size", size, 1,
                            port_.max_send_queue_size));
  settings_.send_queue_size = std::bit_ceil(size);
  return {};
}

Status Context::set_receive_queue_size(uint32_t size) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(require_dpa(rules::rdma_queue_size_is_for_dpa));
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_supported, "the receive queue's size", size, 1,
                            port_.max_receive_queue_size));
  settings_.receive_queue_size = std::bit_ceil(size);
  return {};
}

Result<uint32_t> Context::receive_queue_size() const {
  SOFTDPU_TRY(require_dpa(rules::rdma_queue_size_is_for_dpa));
  return settings_.receive_queue_size;
}

Status Context::set_send_list_length(uint32_t length) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_valid, "the list length", length, 1,
                            port_.max_send_list));
  settings_.send_list_length = length;
  return {};
}

Status Context::set_receive_list_length(uint32_t length) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_valid, "the list length", length, 1,
                            port_.max_receive_list));
  settings_.receive_list_length = length;
  return {};
}

Status Context::set_transport_type(doca_rdma_transport_type type) const {
  SOFTDPU_TRY(require_idle());
  if (type == DOCA_RDMA_TRANSPORT_TYPE_RC) return {};
  return misuse(rules::rdma_setting_is_supported, "softdpu has no transport but RC");
}

Status Context::set_mtu(doca_mtu_size mtu) {
  SOFTDPU_TRY(require_idle());
  const uint32_t steps = mtu - DOCA_MTU_SIZE_256_BYTES;
  if (steps > static_cast<uint32_t>(port_.mtu - IBV_MTU_256)) {
    return misuse(rules::rdma_setting_is_supported, "{} carries packets of up to {} bytes",
                  port_.device_name(), mtu_bytes(port_.mtu));
  }
  settings_.mtu = static_cast<ibv_mtu>(IBV_MTU_256 + steps);
  mtu_is_chosen_ = true;
  return {};
}

doca_mtu_size Context::mtu() const {
  const ibv_mtu mtu = mtu_is_chosen_ || idle() ? settings_.mtu : agreed_mtu_;
  return static_cast<doca_mtu_size>(mtu - IBV_MTU_256);
}

Status Context::set_permissions(uint32_t permissions) {
  SOFTDPU_TRY(require_idle());
  // Programs pass LOCAL_READ_WRITE when they want to grant nothing.
  if (permissions & ~(core::Permissions::rdma | DOCA_ACCESS_FLAG_LOCAL_READ_WRITE)) {
    return misuse(rules::rdma_setting_is_valid, "the permissions {:#x} are not all RDMA's",
                  permissions);
  }
  settings_.permissions = permissions;
  return {};
}

Status Context::set_grh(uint8_t enabled) {
  SOFTDPU_TRY(require_idle());
  if (!enabled && port_.ethernet) {
    return misuse(rules::rdma_setting_is_supported, "{} is on Ethernet, which needs GRH",
                  port_.device_name());
  }
  settings_.grh = enabled != 0;
  return {};
}

Status Context::set_gid_index(uint32_t index) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(port_.gid(index));
  settings_.gid_index = index;
  return {};
}

Status Context::set_service_level(uint32_t level) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_valid, "the service level", level, 0,
                            highest_service_level));
  settings_.service_level = level;
  return {};
}

Status Context::set_resolve_timeout(uint16_t milliseconds) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(
      check_between(rules::rdma_setting_is_valid, "the timeout", milliseconds, 1, UINT16_MAX));
  settings_.resolve_timeout_ms = milliseconds;
  return {};
}

Status Context::set_max_connections(uint16_t count) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_supported, "the number of connections", count, 1,
                            UINT16_MAX));
  settings_.max_connections = count;
  return {};
}

Status Context::set_rnr_retry_count(uint8_t count) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(check_between(rules::rdma_setting_is_supported, "the retry count", count, 0,
                            Settings::retry_for_ever));
  settings_.rnr_retry_count = count;
  return {};
}

Status Context::set_callbacks(const Callbacks& callbacks) {
  SOFTDPU_TRY(require_idle());
  callbacks_ = callbacks;
  return {};
}

Status Context::attach_completion(dpa::Completion& completion) {
  SOFTDPU_TRY(require_idle());
  completion_ = completion;
  return {};
}

}  // namespace softdpu::rdma
