// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "verbs/device/memory.hpp"

namespace softdpu::verbs::device {

/// A remote key that a queue pair binds to part of a region, with rights of its own.
///
/// Programs choose the low byte of a window's key, which the fabric's keys do not allow. So a bound
/// window is a region under a key of its own, and the responder translates.
class Window : public ibv_mw {
 public:
  /// The queue pair that binds, invalidates or uses a window.
  struct User {
    fabric::Domain domain;
    uint32_t qp_number;
  };

  Window(Pd& pd, ibv_mw_type type);
  ~Window();

  /// A length of 0 unbinds. The status is for the request's completion; a failure is reported.
  ibv_wc_status bind(User user, uint32_t key, const ibv_mw_bind_info& to);

  /// False unless `key` is that of a bound type 2 window in `domain`.
  static bool invalidate(fabric::Domain domain, fabric::Key key);

  /// The key to check a peer's access against: `key` itself, unless a window is bound under it.
  static fabric::Key translate(uint32_t qp_number, fabric::Key key);

  const forks::Birth birth;

 private:
  struct Binding {
    Binding(Mr& mr, fabric::Region::Spec spec, uint32_t key, uint32_t qp_number)
        : uses_mr(&mr.windows, "a binding of a window"),
          region(std::move(spec)),
          key(key),
          qp_number(qp_number) {}

    Users::Use uses_mr;
    fabric::Region region;
    uint32_t key, qp_number;
  };

  static Window* bound_under(fabric::Key key);
  const char* obstacle(User user, const ibv_mw_bind_info& to) const;

  Users::Use uses_pd_;
  const fabric::Domain domain_;
  const fabric::Region placeholder_;  // allows nothing, and keeps the key's upper bytes ours
  std::optional<Binding> binding_;    // under the mutex of all windows
};

}  // namespace softdpu::verbs::device
