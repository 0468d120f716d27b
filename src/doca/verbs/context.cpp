// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/context.hpp"

#include <doca_verbs.h>

#include <cerrno>
#include <cstring>

#include "base/api/settings.hpp"
#include "base/check/check_settings.hpp"
#include "base/check/symbols/modules.hpp"
#include "doca/core/device/device_facts.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {
namespace {

Status require_no_flags(uint32_t flags) {
  return require_attribute("the set of flags", flags, 0, DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE);
}

/// rdma-core would take our device's objects for its own, and fail or crash.
void warn_if_verbs_are_missing() {
  if (settings().system_rdma || verbs::is_preloaded() || !program_imports("ibv_")) return;
  report("doca_verbs_context_create",
         misuse(rules::doca_verbs_sees_verbs,
                "this program's own ibv_ calls do not reach softdpu's devices"));
}

}  // namespace

Context::Made Context::create(const core::DevInfo& devinfo, uint32_t flags) {
  const core::VerbsDevices devices;
  ibv_device* const device = devices.named(devinfo.info().name);
  if (!device) return misuse(rules::device_opens, "verbs has no device {}", devinfo.info().name);
  warn_if_verbs_are_missing();
  return open(*device, flags);
}

Context::Made Context::open(ibv_device& device, uint32_t flags) {
  SOFTDPU_TRY(require_no_flags(flags));
  const auto listed = core::listed_device_of(&device, "the ibv_device");
  SOFTDPU_TRY(listed);
  verbs::Owned<ibv_context> opened(verbs::verbs().open_device(&device));
  if (!opened)
    return misuse(rules::device_opens, "cannot open {}: {}", (*listed)->name, std::strerror(errno));
  ibv_context& context = *opened;
  return std::make_unique<Context>(**listed, context, std::move(opened));
}

Context::Made Context::borrow(ibv_context& device, uint32_t flags) {
  SOFTDPU_TRY(require_no_flags(flags));
  const auto listed = core::listed_device_of(device.device, "the ibv_context");
  SOFTDPU_TRY(listed);
  return std::make_unique<Context>(**listed, device, nullptr);
}

Context::Context(const DeviceInfo& listed, ibv_context& device, verbs::Owned<ibv_context> owned)
    : Resource(kind), info_(listed), device_(device), owned_(std::move(owned)), port_(&device) {
  check_settings();  // under --strict, a crash is a finding from here on
  if (const int error = verbs::verbs().query_device(&device, &limits_))
    throw Failure(refused("report its limits", error));
}

Status Context::refused(const char* doing, int error) const {
  const doca_error_t code = error == EINVAL       ? DOCA_ERROR_INVALID_VALUE
                            : error == ENOMEM     ? DOCA_ERROR_NO_MEMORY
                            : error == EBUSY      ? DOCA_ERROR_IN_USE
                            : error == EOPNOTSUPP ? DOCA_ERROR_NOT_SUPPORTED
                                                  : DOCA_ERROR_DRIVER;
  if (rdma::on_software_device()) return code;  // which has said why
  return rdma::device_refused(port_, doing, error).with_code(code);
}

Status Context::require_own(const Object& object, const ibv_context* device) const {
  if (device == &device_) return {};
  return misuse(rules::doca_verbs_attribute_is_valid, "{} was not made on {}", object.name(),
                name());
}

}  // namespace softdpu::doca_verbs
