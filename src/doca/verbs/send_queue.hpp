// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/os/light_mutex.hpp"
#include "doca/verbs/completion_queue.hpp"

namespace softdpu::doca_verbs {

/// The sends that the CPU posts to a queue pair. Verbs has no wait request, so a wait, and all that
/// follows it, is held back here until its completion queue has had enough entries.
///
/// The device is then given the wait as the binding of an empty memory window, which sends nothing
/// and changes nothing. So the wait takes a slot, completes in order, raises events and is flushed
/// as any request is. Cq::poll() gives the entry its proper opcode. Thread-safe.
class SendQueue {
 public:
  /// Makes `request` a wait for `cq` to have had `count` entries.
  static void make_wait(const Cq& cq, uint32_t count, ibv_send_wr& request);

  SendQueue(Context& context, ibv_qp& qp, const ibv_qp_cap& capacity)
      : context_(context), qp_(qp), capacity_(capacity) {}

  /// 0 or an error number, with `next` left at the first request that was not taken.
  Result<int> post(ibv_send_wr*& next);
  /// The program has moved the queue pair to this state.
  void enter(ibv_qp_state state);

  // For WaitWatcher.
  /// Posts what need no longer wait, and says whether that was all.
  bool release();
  void look_for_failure();

 private:
  struct Held {
    ibv_send_wr request;  // its list is one of these two
    std::vector<ibv_sge> list;
    std::vector<std::byte> inline_data;
  };
  struct FreeWindow {
    void operator()(ibv_mw* window) const { ibv_dealloc_mw(window); }
  };

  Result<int> take(ibv_send_wr*& next) SOFTDPU_REQUIRES(mutex_);
  int post_until_wait(ibv_send_wr*& next) const;
  Status check(const ibv_send_wr& request) const SOFTDPU_REQUIRES(mutex_);
  Status make_window() SOFTDPU_REQUIRES(mutex_);
  void hold(const ibv_send_wr& request) SOFTDPU_REQUIRES(mutex_);
  void post_held() SOFTDPU_REQUIRES(mutex_);
  bool is_over(const ibv_send_wr& wait) SOFTDPU_REQUIRES(mutex_);
  int bind_window(const ibv_send_wr& request) const SOFTDPU_REQUIRES(mutex_);
  void fail(const Status& why) SOFTDPU_REQUIRES(mutex_);

  Context& context_;
  ibv_qp& qp_;
  const ibv_qp_cap capacity_;

  LightMutex mutex_;
  ibv_qp_state state_ SOFTDPU_GUARDED_BY(mutex_) = IBV_QPS_RESET;
  std::deque<Held> held_ SOFTDPU_GUARDED_BY(mutex_);
  std::byte region_byte_{};  // Soft-RoCE wants a region even for a binding of no bytes
  verbs::Owned<ibv_mr> region_ SOFTDPU_GUARDED_BY(mutex_);
  std::unique_ptr<ibv_mw, FreeWindow> window_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::doca_verbs
