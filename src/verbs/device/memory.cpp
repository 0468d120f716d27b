// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/memory.hpp"

#include "fabric/memory/page_protection.hpp"
#include "verbs/device/lock_holders.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {
namespace {

using fabric::Access;

constexpr unsigned rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                            IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
static_assert(Access{IBV_ACCESS_LOCAL_WRITE} == Access::local_write &&
              Access{IBV_ACCESS_REMOTE_WRITE} == Access::remote_write &&
              Access{IBV_ACCESS_REMOTE_READ} == Access::remote_read &&
              Access{IBV_ACCESS_REMOTE_ATOMIC} == Access::remote_atomic);

fabric::Region::Spec checked(const Pd& pd, unsigned access, fabric::Region::Spec spec) {
  constexpr unsigned harmless =
      IBV_ACCESS_MW_BIND | IBV_ACCESS_ZERO_BASED | IBV_ACCESS_HUGETLB | IBV_ACCESS_OPTIONAL_RANGE;
  if (access & IBV_ACCESS_ON_DEMAND) {
    refuse_trial(EOPNOTSUPP, rules::verbs_feature_offered, "on-demand paging was asked for");
  }
  if (access & ~(rights | harmless)) {
    refuse(EINVAL, rules::verbs_value_in_range, "the access flags {:#x} have unknown bits", access);
  }
  if ((access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) &&
      !(access & IBV_ACCESS_LOCAL_WRITE)) {
    refuse(EINVAL, rules::verbs_value_in_range,
           "remote write and atomic access need IBV_ACCESS_LOCAL_WRITE as well");
  }
  const auto memory = AddressRange::checked(address_of(spec.memory), spec.range.length);
  if (spec.range.length == 0 || !memory ||
      !AddressRange::checked(spec.range.start, memory->length)) {
    refuse(EINVAL, rules::verbs_value_in_range, "{} bytes at {} is no range", spec.range.length,
           spec.memory);
  }
  if (!spec.foreign && !fabric::is_mapped(*memory)) {
    refuse(EFAULT, rules::verbs_memory_mapped, "part of the {} bytes at {} is not mapped",
           spec.range.length, spec.memory);
  }
  if (!spec.foreign && (access & IBV_ACCESS_LOCAL_WRITE) &&
      fabric::first_protected_address(*memory, true)) {
    refuse(EFAULT, rules::verbs_memory_writable, "part of the {} bytes at {} is read-only",
           spec.range.length, spec.memory);
  }
  if (access & IBV_ACCESS_ZERO_BASED) spec.range.start = 0;
  spec.domain = pd.domain;
  spec.pass_locks = LockHolder::pass_locks;
  spec.access = Access{access & rights};
  return spec;
}

}  // namespace

Pd::Pd(ibv_context* context) : ibv_pd{context, 0} { handle = static_cast<uint32_t>(domain); }

Mr::Mr(Pd& pd, unsigned access, fabric::Region::Spec spec)
    : ibv_mr{.context = pd.context,
             .pd = &pd,
             .addr = spec.foreign ? pointer_to(spec.range.start) : spec.memory,
             .length = spec.range.length},
      uses_pd_(std::in_place, &pd.users, "a memory region"),
      access_(access),
      region_(checked(pd, access, std::move(spec))) {
  handle = lkey = rkey = static_cast<uint32_t>(region_.key());
  if (!pd.is_librarys) locked_.emplace("ibv_reg_mr", AddressRange{address_of(addr), length});
}

void Mr::change(int flags, ibv_pd* new_pd, void* address, size_t size, unsigned new_access) {
  require_within("the set of changes", flags, 1, IBV_REREG_MR_FLAGS_SUPPORTED);
  windows.require_none("region", "windows");
  fabric::Region::Spec next = spec();
  if (flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
    next.range = {address_of(address), size};
    next.memory = address;
  }
  Pd& next_pd = *static_cast<Pd*>(flags & IBV_REREG_MR_CHANGE_PD ? new_pd : pd);
  const unsigned next_access = flags & IBV_REREG_MR_CHANGE_ACCESS ? new_access : access_;
  region_.change(checked(next_pd, next_access, std::move(next)));
  uses_pd_.emplace(&next_pd.users, "a memory region");
  pd = &next_pd;
  addr = spec().memory;
  length = spec().range.length;
  access_ = next_access;
  locked_.reset();
  if (!next_pd.is_librarys) locked_.emplace("ibv_rereg_mr", AddressRange{address_of(addr), length});
}

}  // namespace softdpu::verbs::device
