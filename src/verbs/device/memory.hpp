#pragma once

#include <optional>
#include <span>

#include "fabric/region.hpp"
#include "verbs/device/context.hpp"

namespace softdpu::verbs::device {

struct Pd : ibv_pd {
  explicit Pd(ibv_context* context);

  const fabric::Domain domain = fabric::new_domain();
  Users users;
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

 private:
  std::optional<Users::Use> uses_pd_;
  unsigned access_;
  fabric::Region region_;
};

using SgeList = std::span<const ibv_sge>;

uint64_t length_of(SgeList list);

/// Copy to or from a list, from `offset` bytes into it, checking each key that is used.
/// False if one does not allow it. The list must be long enough.
bool gather(SgeList list, fabric::Domain domain, uint64_t offset, fabric::Bytes to);
bool scatter(SgeList list, fabric::Domain domain, uint64_t offset, fabric::ConstBytes from);

}  // namespace softdpu::verbs::device
