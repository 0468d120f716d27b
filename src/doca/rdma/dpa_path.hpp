// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev_rdma.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <thread>

#include "base/api/settings.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"
#include "doca/dpa/completion.hpp"
#include "doca/rdma/transport.hpp"

namespace softdpu::core {
class Registration;
class RemoteSyncEvent;
enum class Use;
}  // namespace softdpu::core

namespace softdpu::rdma {

/// What a doca_dpa_dev_rdma_t names: a started context's data path, for kernels on any thread.
/// The transport's lock guards everything here that changes after open().
///
/// A mistake that a card would answer with an error completion gets one, and a report. A kernel may
/// post and then never call again, so a thread of ours sees its backlog out and finds its failures.
class DpaPath final : public Object, public Transport::Sink, private dpa::Source {
 public:
  static constexpr Kind kind{"DPA RDMA handle"};
  static constexpr bool pinned_in_calls = true;

  /// Bytes, as kernels name them.
  struct Place {
    doca_dpa_dev_mmap_t mmap = 0;
    uint64_t address = 0;
  };

  struct Post {
    const char* function;  // for reports
    ibv_wr_opcode opcode;
    uint32_t connection_id;
    uint32_t flags;
    Place local;
    Place remote;
    uint64_t length;
    uint32_t immediate = 0;
    uint64_t operand = 0;
    uint64_t room = UINT64_MAX;  // of a destination buffer
  };

  explicit DpaPath(Context& context);
  ~DpaPath() override;

  Transport::Demand demand() const;

  /// Without a completion context, results are dropped.
  Status open(Transport& transport, dpa::Completion* completion);

  /// Waits for the kernels that are in a call here; no other will be. Hold no lock.
  void close();

  // The bodies of device calls.
  Status post(const Post& post);
  Status signal(const char* function, ibv_wr_opcode opcode, uint32_t connection_id,
                const core::RemoteSyncEvent& event, uint64_t count);
  Status receive(const char* function, Place into, uint64_t length);
  Status acknowledge(uint32_t count);

 private:
  /// Kernels reuse a small payload's memory as soon as they have posted it.
  static constexpr uint32_t capture_limit = 256;

  struct Work : Request {
    ibv_sge sge;
    dpa::Element element;
    bool unflushed = false;
    std::array<std::byte, capture_limit> captured;
  };

  size_t poll(std::span<dpa::Element> room) override;
  void arm() override;
  int descriptor() const override { return transport_->descriptor(); }
  void finished(Request& request, Connection* connection, const ibv_wc& completion) override;

  void wake_for_failure() override;
  void flush_if_failed();

  Status require_room() const;
  Work& take_work(ibv_wr_opcode opcode);
  Status plan(Work& work, const Post& post) const;
  Status use_local(Work& work, Place place, uint64_t length, core::Use use) const;
  static void use_sge(Work& work, uint64_t address, uint32_t length, uint32_t lkey);
  void use_scratch(Work& work) const;
  static void use_captured(Work& work, uint32_t length);
  void submit(Work& work, const char* function, uint32_t connection_id, const Status& planned);
  void after_post();
  void watch_over_posts();

  Context& context_;
  dpa::Home home_;
  const bool holds_unflushed_ = settings().chaos_seed.has_value();
  Transport* transport_ = nullptr;
  Mutex failure_mutex_;  // also held to change `attachment_`, so that it serves for reading that
  std::unique_ptr<dpa::Attachment> attachment_;

  uint64_t scratch_ = 0;  // takes what atomics return, which kernels do not get
  verbs::Owned<ibv_mr> scratch_region_;

  std::deque<Work> all_work_;
  List<Request> spare_;
  List<Request> unread_;  // finished, for the completion context
  bool in_poll_ = false;
  uint32_t receives_posted_ = 0;
  uint64_t receives_unacknowledged_ = 0;

  std::thread watcher_;
  std::condition_variable_any watcher_is_due_;
  Clock::duration watcher_pause_ = Clock::duration::max();
  bool posted_since_look_ = false;
  bool backlog_since_look_ = false;
  bool closing_ = false;
};

}  // namespace softdpu::rdma
