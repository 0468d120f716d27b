// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/protection_domain.hpp"

#include <tuple>

#include "doca/core/device/device_facts.hpp"
#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {

Result<std::unique_ptr<Pd>> Pd::borrow(ibv_pd& pd) {
  const auto listed =
      core::listed_device_of(pd.context ? pd.context->device : nullptr, "the protection domain");
  SOFTDPU_TRY(listed);
  return std::make_unique<Pd>(**listed, pd);
}

Pd::Pd(Context& context)
    : Resource(kind),
      context_(&context),
      owned_(context.own(verbs::verbs().alloc_pd(context.device()), "make a protection domain")),
      nic_(
          std::make_shared<core::Nic>(context.info(), owned_.get(), core::Nic::Maker::doca_verbs)) {
  use(&context);
}

Pd::Pd(const DeviceInfo& listed, ibv_pd& pd) : Resource(kind), nic_(core::Nic::of(listed)) {
  if (!nic_->has_pd(&pd))
    nic_ = std::make_shared<core::Nic>(listed, &pd, core::Nic::Maker::doca_verbs);
}

Status Pd::prepare_destroy() {
  SOFTDPU_TRY(Resource::prepare_destroy());
  if (!owned_) return {};
  if (nic_.use_count() > 1) {
    return misuse(rules::doca_verbs_object_is_unused,
                  "the device that was made from {} is still open, or an mmap or a context has it",
                  name());
  }
  // Only the device knows of the program's own memory regions.
  if (const int error = verbs::verbs().dealloc_pd(owned_.get()))
    return context_->refused("free a protection domain", error);
  std::ignore = owned_.release();
  return {};
}

Status require_pd(const Context& context, Ref<Pd> attribute) {
  const auto pd = require(attribute, "pd");
  SOFTDPU_TRY(pd);
  return context.require_own(**pd, (*pd)->get()->context);
}

}  // namespace softdpu::doca_verbs
