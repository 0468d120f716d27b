// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev_verbs.h>
#include <infiniband/verbs.h>

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/api/status.hpp"
#include "base/os/wait.hpp"
#include "doca/dpa/element.hpp"

namespace softdpu::doca_verbs {

/// What a request's wr_id holds, for the entry that it may bring.
struct Tag {
  static Tag of(uint64_t wr_id);
  /// Empty for a send that succeeded and is not signalled.
  std::optional<dpa::Element> element_for(const ibv_wc& completion) const;

  uint16_t position;
  dpa::Opcode opcode;
  bool is_receive, is_signalled;
  std::array<uint8_t, 3> unused{};
};

/// The requests that kernels have posted to one queue. Each is posted, then committed, then popped
/// by whatever carries it out, and at last finished. A receive uses only the id and the list of its
/// ibv_send_wr.
///
/// The queue's lock guards all but finish().
class WorkRing {
 public:
  /// `name` is for messages: "the send queue of ...". `depth` may be 0.
  WorkRing(std::string name, uint32_t depth, uint32_t longest_list);
  ~WorkRing();

  /// These give the request's position. `place` is the kernel's call.
  Result<uint32_t> post(const doca_dpa_dev_verbs_send_wr& request, CodeAddress place);
  Result<uint32_t> post(const doca_dpa_dev_verbs_recv_wr& request, CodeAddress place);
  /// Gives the number of requests that were not committed before.
  uint32_t commit();

  /// The oldest that is committed and not popped, or null. It is linked to all later ones.
  ibv_send_wr* front() { return popped_ == committed_ ? nullptr : &at(popped_); }
  void pop() { ++popped_; }
  void pop_all() { popped_ = committed_; }
  void finish() { finished_.fetch_add(1, std::memory_order_relaxed); }
  void clear();

  /// Whether more are committed and unfinished than a card's queue would hold.
  bool is_overrun() const { return unfinished() > requests_.size(); }
  Status explain_overrun();

  /// A kernel has looked for a completion in vain. Warns if a commit has long been missing.
  void look_for_stall() {
    if (awaits_commit()) [[unlikely]]
      time_stall();
  }

 private:
  ibv_send_wr& at(uint64_t position) { return requests_[position % requests_.size()]; }
  uint64_t unfinished() const { return committed_ - finished_.load(std::memory_order_relaxed); }
  /// A kernel may commit in batches, but no completion will come to tell it to.
  bool awaits_commit() const {
    return posted_ != committed_ && unfinished() == 0 && !is_explained_;
  }
  Result<uint32_t> add(ibv_send_wr request, Tag tag, const doca_dpa_dev_verbs_sge* list,
                       uint32_t length, CodeAddress place);
  Status refuse(Status why);
  void time_stall();
  void warn_of_missing_commit();

  const std::string name_;
  const uint32_t longest_list_;
  std::vector<ibv_send_wr> requests_;
  std::vector<ibv_sge> lists_;  // `longest_list_` for each request
  uint64_t posted_ = 0, committed_ = 0, popped_ = 0;
  // Every queue pair of a shared receive queue adds, under its own lock. It publishes nothing.
  std::atomic<uint64_t> finished_{0};

  CodeAddress last_post_ = CodeAddress::none;
  std::optional<Clock::time_point> stalls_at_;
  bool is_explained_ = false;
};

}  // namespace softdpu::doca_verbs
