// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/resource.hpp"

#include <bit>

#include "doca/dpa/context.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Resource::Resource(const Kind& own_kind, Context& context, HoldsContext holds)
    : Object(own_kind), context_(context), home_(context.home()) {
  context.enrol(handle(), holds == HoldsContext::yes);
}

Resource::~Resource() {
  if (const auto context = context_.pin()) context->withdraw(handle());
}

Status Resource::require_started() const {
  return started() ? Status{} : misuse(rules::dpa_started, "{} is not started", name());
}

Status Resource::require_stopped() const {
  return started() ? misuse(rules::dpa_stopped, "{} is already started", name()) : Status{};
}

Status Resource::require_context() const {
  if (context_.get()) return {};
  return misuse(rules::dpa_context_outlives, "the context of {} has been destroyed", name());
}

Status require_same_base(const Object& one, const Home& home, const Object& other,
                         const Home& other_home) {
  if (home.base == other_home.base) return {};
  return misuse(rules::dpa_same_base, "{} and {} belong to different base contexts", one.name(),
                other.name());
}

Status Resource::require_same_process(const Resource& other) const {
  return require_same_base(*this, home_, other, other.home_);
}

Result<std::shared_ptr<Process>> Resource::running_process() const {
  const auto context = context_.pin();
  if (!context) return require_context();
  const auto running = context->running();
  SOFTDPU_TRY(running);
  return running->process;
}

Status require_in_range(const char* what, uint64_t value, uint64_t least, uint64_t most) {
  if (value >= least && value <= most) return {};
  return misuse(rules::dpa_value_in_range, "{} is {}; it must be from {} to {}", what, value, least,
                most);
}

Result<uint32_t> rounded_size(const char* what, uint32_t wanted) {
  constexpr uint32_t largest = 1 << 22;
  SOFTDPU_TRY(require_in_range(what, wanted, 1, largest));
  return std::bit_ceil(wanted);
}

}  // namespace softdpu::dpa
