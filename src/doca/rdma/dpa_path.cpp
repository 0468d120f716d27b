// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/dpa_path.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/os/thread.hpp"
#include "base/os/tsan.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/dpa_element.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

// The watcher looks often while requests wait for room. Otherwise it only seeks failures that no
// kernel polls for: soon after a post, then ever more rarely, until a device would have given up.
constexpr Clock::duration shortest_backlog_pause = std::chrono::microseconds(100);
constexpr Clock::duration longest_backlog_pause = std::chrono::milliseconds(8);
constexpr Clock::duration first_quiet_pause = std::chrono::milliseconds(100);
constexpr Clock::duration last_quiet_pause = std::chrono::seconds(8);
constexpr Clock::duration until_woken = Clock::duration::max();

constexpr uint32_t known_submit_flags =
    DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;

}  // namespace

DpaPath::DpaPath(Context& context)
    : Object(kind), context_(context), home_(static_cast<dpa::Context*>(context.dpa())->home()) {}

DpaPath::~DpaPath() { close(); }

Transport::Demand DpaPath::demand() const {
  return {UINT64_MAX, context_.settings().receive_queue_size, capture_limit};
}

Status DpaPath::open(Transport& transport, dpa::Completion* completion) {
  scratch_region_.reset(verbs::verbs().reg_mr_iova2(context_.nic().pd(), &scratch_, sizeof scratch_,
                                                    address_of(&scratch_), IBV_ACCESS_LOCAL_WRITE));
  if (!scratch_region_) return device_refused(context_.port(), "register memory", errno);
  transport_ = &transport;
  try {
    if (completion) {
      Result<std::unique_ptr<dpa::Attachment>> attached = completion->attach(*this);
      if (!attached.ok()) throw Failure(attached.status());
      const Lock locked(transport.mutex());
      const Lock failure_lock(failure_mutex_);
      attachment_ = std::move(*attached);
    }
    watcher_ = start_thread("softdpu-rdma", [this] { watch_over_posts(); });
  } catch (...) {
    close();  // while the transport exists
    throw;
  }
  return {};
}

void DpaPath::close() {
  if (!transport_) return;
  retire();
  Lock locked(transport_->mutex());
  closing_ = true;
  Lock failure_lock(failure_mutex_);
  std::unique_ptr<dpa::Attachment> attachment = std::move(attachment_);
  failure_lock.unlock();
  locked.unlock();
  watcher_is_due_.notify_one();
  if (watcher_.joinable()) watcher_.join();
  attachment.reset();
  transport_ = nullptr;
}

// A post never blocks, so without a limit a runaway kernel would use up the machine's memory.
Status DpaPath::require_room() const {
  constexpr size_t most_requests = 1 << 18;
  if (!spare_.empty() || all_work_.size() < most_requests) return {};
  return misuse(rules::dpa_queue_has_room, "{} requests of {} are waiting or unread", most_requests,
                context_.name());
}

DpaPath::Work& DpaPath::take_work(ibv_wr_opcode opcode) {
  Work& work = spare_.empty() ? all_work_.emplace_back() : static_cast<Work&>(*spare_.pop_front());
  work.begin(opcode);
  work.is_receive = false;
  work.report = Operation::Report::always;
  work.element = {};
  work.unflushed = false;
  return work;
}

void DpaPath::use_sge(Work& work, uint64_t address, uint32_t length, uint32_t lkey) {
  work.length = length;
  work.sge = {address, length, lkey};
  work.work.sg_list = &work.sge;
  work.work.num_sge = 1;
}

void DpaPath::use_scratch(Work& work) const {
  use_sge(work, address_of(&scratch_), sizeof scratch_, scratch_region_->lkey);
}

void DpaPath::use_captured(Work& work, uint32_t length) {
  use_sge(work, address_of(work.captured.data()), length, 0);
  work.work.send_flags |= IBV_SEND_INLINE;
}

Status DpaPath::use_local(Work& work, Place place, uint64_t length, core::Use use) const {
  if (length == 0) return {};
  const Pin<core::Registration> memory = core::Registration::find(place.mmap);
  if (!memory) return core::Registration::explain(place.mmap);
  if (&memory->nic() != &context_.nic()) {
    return misuse(rules::rdma_mmap_is_on_device, "the handle of {} is for {}, and {} is on {}",
                  memory->owner(), memory->nic().info().name, context_.name(),
                  context_.nic().info().name);
  }
  SOFTDPU_TRY(memory->check(place.address, length, use));
  if (use == core::Use::read && length <= transport_->inline_limit()) {
    use_captured(work, length);
    return memory->read(place.address, std::span(work.captured).first(length));
  }
  const Result<uint32_t> lkey = memory->lkey();
  SOFTDPU_TRY(lkey);
  use_sge(work, place.address, length, *lkey);
  return {};
}

Status DpaPath::plan(Work& work, const Post& post) const {
  work.work.imm_data = post.immediate;
  if (work.is_atomic()) work.work.wr.atomic.compare_add = post.operand;
  if (post.flags & DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS)
    work.report = Operation::Report::never;
  if (post.length > context_.port().max_message_size) {
    return misuse(rules::rdma_message_is_allowed, "the length is {} bytes; the limit is {}",
                  post.length, context_.port().max_message_size);
  }
  if (const uint64_t needed = work.is_atomic() ? sizeof scratch_ : post.length;
      needed > post.room) {
    return misuse(rules::dpa_range_in_buffer, "{} bytes do not fit a buffer of {}", needed,
                  post.room);
  }
  if (work.is_atomic()) {
    use_scratch(work);
  } else {
    const core::Use use = post.opcode == IBV_WR_RDMA_READ ? core::Use::write : core::Use::read;
    SOFTDPU_TRY(use_local(work, post.local, post.length, use));
  }
  if (work.permission_needed() == 0 || work.length == 0) return {};
  const Pin<core::Registration> remote = core::Registration::find(post.remote.mmap);
  if (!core::Registration::is_token(post.remote.mmap) && post.remote.mmap != 0 &&
      !(remote && remote->range().contains(post.remote.address, work.length))) {
    work.set_remote(post.remote.address, post.remote.mmap);  // the peer's own handle, so its key
    return {};
  }
  if (!remote) return core::Registration::explain(post.remote.mmap);
  const Result<uint32_t> rkey = remote->rkey();
  SOFTDPU_TRY(rkey);
  work.set_remote(remote->memory(), post.remote.address, *rkey);
  return {};
}

[[gnu::flatten]] Status DpaPath::post(const Post& post) {
  const dpa::Activation& kernel = dpa::Activation::current();
  SOFTDPU_TRY(kernel.may_use(*this, home_));
  tsan::release(&tsan::device_work);
  if (post.flags & ~known_submit_flags) [[unlikely]] {
    kernel.warn(misuse(rules::rdma_flags_are_known, "the flags are {:#x}", post.flags));
  }
  Lock locked(transport_->mutex());
  SOFTDPU_TRY(require_room());
  Work& work = take_work(post.opcode);
  work.unflushed = !(post.flags & DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  submit(work, post.function, post.connection_id, plan(work, post));
  const bool is_ahead = transport_->has_backlog();
  locked.unlock();
  if (is_ahead) record_poll(false);  // lets the peer catch up, if it shares our core
  return {};
}

Status DpaPath::signal(const char* function, ibv_wr_opcode opcode, uint32_t connection_id,
                       const core::RemoteSyncEvent& event, uint64_t count) {
  SOFTDPU_TRY(dpa::Activation::current().may_use(*this, home_));
  tsan::release(&tsan::device_work);
  const Lock locked(transport_->mutex());
  SOFTDPU_TRY(require_room());
  Work& work = take_work(opcode);
  work.work.send_flags = IBV_SEND_FENCE;  // the peer may reuse what earlier reads were reading
  work.report = Operation::Report::never;
  work.set_remote(event.address(), event.rkey());
  if (work.is_atomic()) {
    work.work.wr.atomic.compare_add = count;
    use_scratch(work);
  } else {
    std::memcpy(work.captured.data(), &count, sizeof count);
    use_captured(work, sizeof count);
  }
  submit(work, function, connection_id, {});
  return {};
}

void DpaPath::submit(Work& work, const char* function, uint32_t connection_id,
                     const Status& planned) {
  work.element.opcode = opcode_of(work.work.opcode);
  work.element.user_data = connection_id;
  Connection* connection = transport_->find(connection_id);
  if (!connection || !connection->takes_work()) [[unlikely]] {
    report(function, misuse(rules::rdma_connection_is_up, "{} has no connected connection {}",
                            context_.name(), connection_id));
    return finished(work, nullptr, {.status = IBV_WC_LOC_QP_OP_ERR});
  }
  if (!planned.ok()) [[unlikely]] {
    // As on a card, it fails in its turn and ends the connection: the device is given a send from
    // just beyond the scratch word.
    if (!Transport::mark_explained(*connection)) report(function, planned);
    work.begin(IBV_WR_SEND);
    work.report = Operation::Report::always;
    use_scratch(work);
    work.sge.addr += sizeof scratch_;
  }
  work.element.wr_index = transport_->send(*connection, work, !holds_unflushed_);
  if (holds_unflushed_ && !work.unflushed) [[unlikely]]
    transport_->flush();
  after_post();
}

[[gnu::flatten]] Status DpaPath::receive(const char* function, Place into, uint64_t length) {
  const dpa::Activation& kernel = dpa::Activation::current();
  SOFTDPU_TRY(kernel.may_use(*this, home_));
  tsan::release(&tsan::device_work);
  const Lock locked(transport_->mutex());
  SOFTDPU_TRY(require_room());
  Work& work = take_work(IBV_WR_SEND);
  work.is_receive = true;
  const uint32_t size = context_.settings().receive_queue_size;
  if (receives_posted_ >= size) [[unlikely]] {
    transport_->poll();
    if (receives_posted_ >= size) {
      kernel.warn(misuse(rules::rdma_receive_queue_has_room,
                         "{} has all of its {} receive(s) posted already", context_.name(), size));
    }
  }
  ++receives_posted_;
  const uint64_t room = std::min<uint64_t>(length, context_.port().max_message_size);
  if (const Status planned = use_local(work, into, room, core::Use::write); !planned.ok()) {
    report(function, planned);
    finished(work, nullptr, {.status = IBV_WC_LOC_PROT_ERR});
    return {};
  }
  work.element.wr_index = transport_->receive(work, true);
  after_post();
  return {};
}

Status DpaPath::acknowledge(uint32_t count) {
  const dpa::Activation& kernel = dpa::Activation::current();
  SOFTDPU_TRY(kernel.may_use(*this, home_));
  tsan::release(&tsan::device_work);
  const Lock locked(transport_->mutex());
  if (count > receives_unacknowledged_) transport_->poll();
  if (count > receives_unacknowledged_) [[unlikely]] {
    kernel.warn(misuse(rules::rdma_acks_follow_receives,
                       "{} receive(s) were acknowledged, but only {} more of {} have completed",
                       count, receives_unacknowledged_, context_.name()));
  }
  receives_unacknowledged_ -= std::min<uint64_t>(count, receives_unacknowledged_);
  return {};
}

void DpaPath::after_post() {
  if (transport_->has_backlog()) transport_->poll();
  posted_since_look_ = true;
  const bool backlog = transport_->has_backlog();
  backlog_since_look_ |= backlog;
  if (watcher_pause_ > (backlog ? longest_backlog_pause : first_quiet_pause)) [[unlikely]] {
    watcher_pause_ = backlog ? shortest_backlog_pause : first_quiet_pause;
    watcher_is_due_.notify_one();
  }
}

void DpaPath::watch_over_posts() try {
  Lock locked(transport_->mutex());
  while (!closing_) {
    if (watcher_pause_ == until_woken) {
      watcher_is_due_.wait(locked);
      continue;
    }
    if (watcher_is_due_.wait_for(locked, watcher_pause_) != std::cv_status::timeout) continue;
    if (closing_) return;
    const bool found = transport_->drain();
    flush_if_failed();
    const bool posted = std::exchange(posted_since_look_, false);
    if (std::exchange(backlog_since_look_, false) || transport_->has_backlog()) {
      // A kernel that is still posting sees to its own backlog.
      watcher_pause_ = found && !posted ? shortest_backlog_pause
                                        : std::min(watcher_pause_ * 2, longest_backlog_pause);
    } else if (posted || watcher_pause_ < first_quiet_pause) {
      watcher_pause_ = first_quiet_pause;
    } else {
      watcher_pause_ = watcher_pause_ < last_quiet_pause ? watcher_pause_ * 2 : until_woken;
    }
  }
} catch (...) {
  report_current_exception("RDMA data path");
}

[[gnu::noinline]] void DpaPath::finished(Request& request, Connection* connection,
                                         const ibv_wc& completion) {
  auto& work = static_cast<Work&>(request);
  const bool succeeded = completion.status == IBV_WC_SUCCESS;
  if (work.is_receive) {
    --receives_posted_;
    ++receives_unacknowledged_;
  }
  if (!attachment_ || (succeeded && work.report == Operation::Report::never))
    return spare_.push_back(work);

  dpa::Element& element = work.element;
  record_outcome(element, work.is_receive, completion);
  if (connection) {
    element.user_data = connection->id();
    element.qpn = connection->qp_number();
  }
  if (work.is_receive && succeeded) element.srqn = transport_->receive_queue_number();
  unread_.push_back(work);
  if (!in_poll_) attachment_->signal();
}

void DpaPath::wake_for_failure() {
  if (context_.engine()) context_.engine()->notifier()->notify();
  const Lock lock(failure_mutex_);
  if (attachment_) attachment_->signal();
}

/// Kernels hear of the device's failure through their requests, which all end in error.
void DpaPath::flush_if_failed() {
  if (transport_->has_failed()) [[unlikely]]
    transport_->stop();
}

size_t DpaPath::poll(std::span<dpa::Element> room) {
  const Lock locked(transport_->mutex());
  in_poll_ = true;
  while (unread_.empty() && transport_->poll()) {
  }
  flush_if_failed();
  in_poll_ = false;
  size_t count = 0;
  for (; count < room.size() && !unread_.empty(); ++count) {
    auto& work = static_cast<Work&>(*unread_.pop_front());
    room[count] = work.element;
    spare_.push_back(work);
  }
  return count;
}

void DpaPath::arm() {
  const Lock locked(transport_->mutex());
  transport_->clear();
  transport_->arm();
}

}  // namespace softdpu::rdma
