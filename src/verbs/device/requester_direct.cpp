// How a requester reads and writes its peer's memory without the peer's help.

#include <array>

#include "fabric/direct_access.hpp"
#include "verbs/device/requester.hpp"

namespace softdpu::verbs::device {

using protocol::Op;

namespace {

// From this size, a peer that polls copies faster than the kernel would.
constexpr uint32_t ring_beats_direct = 1024, worth_inviting = 8192;

// A short test of a program sees each write land as it is posted.
constexpr uint64_t requests_before_gathering = 32;

}  // namespace

// Only the oldest request may go this way, as it would overtake what is still in the channel.
std::optional<ibv_wc_status> Requester::try_directly(Work& work) {
  const bool reads = work.op == Op::read;
  if (sent_ > 0 || offset_ > 0 || work.length == 0 || work.has_immediate ||
      (!reads && work.op != Op::write)) {
    return std::nullopt;
  }
  const protocol::Standing responder = standing();
  if (!(responder.access & (reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE)) ||
      channel_->ended() || (work.length >= ring_beats_direct && channel_->peer_is_polling())) {
    return std::nullopt;
  }
  // Making and unmaking the arrays for the longest list would double the cost of a short one.
  return work.sge_count <= 1 ? reach_directly<1>(work, responder.domain)
                             : reach_directly<max_sge>(work, responder.domain);
}

template <size_t most_pieces>
std::optional<ibv_wc_status> Requester::reach_directly(Work& work, fabric::Domain remote_domain) {
  const bool reads = work.op == Op::read;
  std::array<std::optional<fabric::RegionAccess>, most_pieces> regions;
  std::array<iovec, most_pieces> pieces;
  size_t count = 0;
  if (work.is_inline) {
    pieces[count++] = {inline_data_of(work), work.length};
  } else {
    for (const ibv_sge& sge : list_of(work)) {
      if (sge.length == 0) continue;
      const auto& region =
          regions[count].emplace(fabric::Key{sge.lkey}, domain_, sge.addr, sge.length,
                                 reads ? fabric::Access::local_write : fabric::Access::local_read);
      if (!region.memory()) return std::nullopt;
      pieces[count++] = {region.memory(), sge.length};
    }
  }
  const auto error = fabric::access_directly(
      *channel_, reads ? fabric::Direction::read : fabric::Direction::write,
      {work.key, remote_domain, work.remote_address}, {pieces.data(), count});
  if (!error) return std::nullopt;
  if (work.length >= worth_inviting) invite_pollers();
  if (*error == fabric::AccessError::none) [[likely]]
    return IBV_WC_SUCCESS;
  // The kernel does not say which side's memory was missing.
  for (size_t index = 0; index < count && regions[index]; ++index) {
    if (unmapping.skips(*regions[index], pieces[index].iov_len)) return IBV_WC_REM_ACCESS_ERR;
  }
  explain_refusal(IBV_WC_REM_ACCESS_ERR, protocol::cause_of(*error));
  return IBV_WC_REM_ACCESS_ERR;
}

// Direct accesses pass the owner by, so its pollers would never take this queue pair on, and the
// ring never be used. Its service thread hands it to them if it sees them poll between two bells.
void Requester::invite_pollers() {
  const Clock::time_point now = Clock::now();
  if (now < next_invitation_) return;
  next_invitation_ = now + std::chrono::milliseconds(1);
  channel_->ring();
}

bool Requester::is_small_write(const Work& work) const {
  return work.op == Op::write && !work.has_immediate && !work.outcome && work.length != 0 &&
         work.length <= std::min<size_t>(fabric::SmallWrite::longest, longest_message_) &&
         (work.is_inline || work.sge_count == 1);
}

bool Requester::takes_direct_writes(protocol::Standing responder) const {
  return (responder.access & IBV_ACCESS_REMOTE_WRITE) && offset_ == 0 && !interferes_ &&
         !channel_->is_traced() && !channel_->ended();
}

bool Requester::hold_back() {
  if (gathered_ == 0 && (cq_.unpolled() < fabric::SmallWrite::least_backlog ||
                         succeeded_ < requests_before_gathering)) {
    return false;
  }
  if (sent_ > 0 || failed_ || !channel_ || queue_.size() != gathered_ + 1) return false;
  Work& work = queue_[gathered_];
  if (!is_small_write(work)) return false;
  const protocol::Standing responder = standing();
  if (!takes_direct_writes(responder) ||
      !fabric::can_write_directly(*channel_, {work.key, responder.domain, work.remote_address},
                                  work.length) ||
      (gathered_ == 0 && !arrange_to_run()) || !stage(work)) {
    return false;
  }
  if (gathered_++ == 0) unmade_.emplace();
  return true;
}

// The source is read as the write is posted, whether or not it is held back.
bool Requester::stage(Work& work) {
  if (gathered_ == 0) staged_bytes_ = 0;
  if (work.is_inline) return true;
  if (!staging_) staging_.reset(new (std::nothrow) Staging);  // the request has been taken already
  if (!staging_ || work.length > staging_->size() - staged_bytes_) return false;
  const ibv_sge& sge = list_of(work).front();
  const std::byte* source = fabric::local_bytes(fabric::Key{sge.lkey}, domain_, sge.addr,
                                                sge.length, fabric::Access::local_read);
  if (!source || unmapping.gone(source, work.length)) return false;
  work.staged = staging_->data() + std::exchange(staged_bytes_, staged_bytes_ + work.length);
  work.is_inline = true;
  copy_bytes(work.staged, source, work.length);
  return true;
}

// Direct accesses leave a queue pair dormant. Once woken, the service thread makes these writes,
// and hands it to the pollers if there are any.
bool Requester::arrange_to_run() {
  const Clock::time_point now = Clock::now();
  if (now < paused_until_) return false;
  if (channel_->is_polled()) return true;
  if (now < next_waking_) return false;
  next_waking_ = now + std::chrono::milliseconds(1);
  agent_.wake();
  return true;
}

void Requester::pause_gathering() {
  paused_until_ = Clock::now() + fabric::SmallWrite::pause_after_neglect;
}

void Requester::send_gathered() {
  if (gathered_ != 0) transmit();
}

[[gnu::flatten]] bool Requester::write_several() {
  if (!is_small_write(queue_.front())) return false;
  const protocol::Standing responder = standing();
  if (!takes_direct_writes(responder)) return false;

  const fabric::Key key = queue_.front().key;
  std::array<fabric::SmallWrite, fabric::SmallWrite::most_at_once> writes;
  size_t count = 0;
  for (; count < std::min<size_t>(queue_.size(), writes.size()); ++count) {
    Work& work = queue_[count];
    if (!is_small_write(work) || work.key != key) break;
    const std::byte* bytes = inline_data_of(work);
    if (!work.is_inline) {
      const ibv_sge& sge = list_of(work).front();
      bytes = fabric::local_bytes(fabric::Key{sge.lkey}, domain_, sge.addr, sge.length,
                                  fabric::Access::local_read);
    }
    if (!bytes) break;
    writes[count] = {work.remote_address, {bytes, work.length}};
  }
  const size_t landed =
      fabric::write_directly(*channel_, key, responder.domain, {writes.data(), count});
  for (size_t index = 0; index < landed; ++index) complete(IBV_WC_SUCCESS);
  return landed != 0;
}

}  // namespace softdpu::verbs::device
