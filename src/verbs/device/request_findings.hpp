// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <functional>

#include "base/check/spot_checks.hpp"
#include "fabric/channel/channel.hpp"
#include "profile/profile.hpp"
#include "verbs/network/qp_protocol.hpp"

namespace softdpu::verbs::device {

/// The findings about a queue pair's requests that come after the posting call has returned.
/// Calls need the queue pair's lock.
class RequestFindings {
 public:
  /// The caller of the device, then its caller: without optimisation, the first is in verbs.h.
  using Place = std::array<CodeAddress, 2>;
  using OnStall = std::function<void(uint64_t wr_id)>;

  struct Request {
    uint32_t qp_number;
    uint64_t id;
    protocol::Op op;
    uint32_t length;
    fabric::Key key;
    uint64_t address;
    Place place;
  };

  RequestFindings();

  /// A library drives the queue pair, and reports in its own terms.
  void leave_to_library(OnStall on_stall) { on_stall_ = std::move(on_stall); }
  bool left_to_library() const { return static_cast<bool>(on_stall_); }

  /// The requests from now on are posted by `caller`.
  void posting_from(CodeAddress caller) {
    place_ = {caller, CodeAddress::none};
    if (!on_stall_ && unwinding_.take()) [[unlikely]]
      unwind();
  }
  const Place& place() const { return place_; }

  [[gnu::cold, gnu::noinline]] void refused(const Request& request, ibv_wc_status status,
                                            protocol::Cause cause, const fabric::Channel& channel);
  /// The two queue pairs' attributes do not match. `ours` is what the responder was told.
  [[gnu::cold, gnu::noinline]] void disagreed(const Request& request, protocol::Cause cause,
                                              const protocol::PrivateData& ours,
                                              const fabric::Channel& channel);
  [[gnu::cold, gnu::noinline]] void stalled(const Request& request) const;
  /// A datagram can reach nobody.
  [[gnu::cold, gnu::noinline]] void misaddressed(const Request& request, const Gid& gid,
                                                 uint32_t qp_number) const;

  /// Why the peer refused an access, and what the key is for; empty if it has refused none.
  const std::string& refusal() const { return refusal_; }

 private:
  void unwind();
  void report_request(const Request& request, const char* outcome, const Status& found) const;

  const CodeAddress origin_;  // of the queue pair
  OnStall on_stall_;
  SpotChecks unwinding_;
  Place place_{};
  std::string refusal_;
};

}  // namespace softdpu::verbs::device
