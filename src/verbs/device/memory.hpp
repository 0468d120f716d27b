// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <span>

#include "base/check/locked_memory.hpp"
#include "fabric/memory/region.hpp"
#include "verbs/device/context.hpp"
#include "verbs/device/sge_copier.hpp"

namespace softdpu::verbs::device {

struct Pd : ibv_pd {
  explicit Pd(ibv_context* context);
  bool is_librarys = false;  // see Verbs::leave_pd_to_library

  const fabric::Domain domain = fabric::new_domain();
  Users users;
  const forks::Birth birth;
};

class Mr : public ibv_mr {
 public:
  /// `spec` gives the range and where it is; the domain and rights come from `pd` and `access`.
  Mr(Pd& pd, unsigned access, fabric::Region::Spec spec);

  /// Takes those of the other arguments that the IBV_REREG_MR_* `flags` name. The keys stay.
  void change(int flags, ibv_pd* new_pd, void* address, size_t size, unsigned new_access);

  unsigned access() const { return access_; }
  const fabric::Region::Spec& spec() const { return region_.spec(); }

  Users windows;
  const forks::Birth birth;

 private:
  std::optional<Users::Use> uses_pd_;
  unsigned access_;
  fabric::Region region_;
  std::optional<LockedMemory> locked_;
};

}  // namespace softdpu::verbs::device
