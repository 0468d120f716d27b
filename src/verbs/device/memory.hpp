#pragma once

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

 private:
  Users::Use uses_pd_;
  fabric::Region region_;
};

using SgeList = std::span<const ibv_sge>;

uint64_t length_of(SgeList list);

/// Copy to or from a list, from `offset` bytes into it, checking each key that is used.
/// False if one does not allow it. The list must be long enough.
bool gather(SgeList list, fabric::Domain domain, uint64_t offset, fabric::Bytes to);
bool scatter(SgeList list, fabric::Domain domain, uint64_t offset, fabric::ConstBytes from);

}  // namespace softdpu::verbs::device
