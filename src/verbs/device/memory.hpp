#pragma once

#include <optional>
#include <span>

#include "base/spot_checks.hpp"
#include "fabric/page_protection.hpp"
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

/// Keeps a queue pair from faulting on registered memory that the program has unmapped, as far as
/// its SpotChecks go.
class UnmappingGuard {
 public:
  /// Whether the first `length` bytes of an access are known to be gone.
  bool gone(const std::byte* memory, size_t length) {
    return looks_.take() && memory && !fabric::is_mapped({address_of(memory), length});
  }
  bool gone(const fabric::RegionAccess& region, size_t length) {
    return gone(region.memory(), length);
  }

  /// As gone(), for the memory of a request of our own, and reports it.
  bool skips(const fabric::RegionAccess& region, size_t length) {
    return gone(region, length) && (report_skipped(region, length), true);
  }
  bool is_watching() const { return looks_.due(); }
  void silence() { silent_ = true; }

 private:
  [[gnu::cold, gnu::noinline]] void report_skipped(const fabric::RegionAccess& region,
                                                   size_t length) const;

  SpotChecks looks_;
  bool silent_ = false;
};

using SgeList = std::span<const ibv_sge>;

uint64_t length_of(SgeList list);

/// Copy to or from a list, from `offset` bytes into it, checking each key that is used.
/// False if one does not allow it. The list must be long enough. Memory that `guard`
/// finds unmapped is skipped, as a card would use the pages that it had pinned.
bool gather(SgeList list, fabric::Domain domain, uint64_t offset, Bytes to, UnmappingGuard& guard);
bool scatter(SgeList list, fabric::Domain domain, uint64_t offset, ConstBytes from,
             UnmappingGuard& guard);

}  // namespace softdpu::verbs::device
