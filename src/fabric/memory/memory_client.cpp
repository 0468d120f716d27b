// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/memory_client.hpp"

#include <algorithm>

#include "base/os/guarded_copy.hpp"

namespace softdpu::fabric {

using MemoryOp = memory_protocol::Request::Op;

/// False if the owner has gone.
bool MemoryClient::reach(const OwnedSpot& spot) {
  if (is_busy()) return true;
  channel_ = nullptr;
  std::erase_if(channels_, [](const auto& channel) { return channel->ended(); });
  const auto known = std::ranges::find(channels_, spot.owner, &Channel::peer_address);
  if (known != channels_.end()) {
    channel_ = known->get();
    return true;
  }
  Lock lock(spot.spare.mutex);
  std::unique_ptr<Channel> opened = std::move(spot.spare.channel);
  lock.unlock();
  if (!opened) opened = Channel::open(spot.owner, memory_protocol::port);
  if (!opened) return false;
  channel_ = channels_.emplace_back(std::move(opened)).get();
  if (endpoint_) channel_->attach(*endpoint_);
  return true;
}

void MemoryClient::cancel() {
  channels_.clear();
  posted_.clear();
  channel_ = nullptr;
  end_request(AccessError::none);
}

AccessError MemoryClient::end_request(AccessError outcome) {
  if (channel_) channel_->flush();
  if (outcome == AccessError::pending) return outcome;
  asked_ = false;
  moved_ = 0;
  return std::exchange(destination_is_missing_, false) ? AccessError::local_unmapped : outcome;
}

AccessError MemoryClient::ask(const OwnedSpot& spot, const memory_protocol::Request& request,
                              ConstBytes payload) {
  if (asked_) return AccessError::none;
  if (!reach(spot)) return AccessError::owner_gone;
  asked_ = channel_->try_send(request, payload);  // the ring is empty between requests
  return asked_ ? AccessError::none : AccessError::owner_gone;
}

AccessError MemoryClient::take_reply(Bytes to) {
  const bool ended = channel_->ended();
  const Message* reply = channel_->in().peek();
  if (!reply) return ended ? AccessError::owner_gone : AccessError::pending;
  AccessError error = reply->header<memory_protocol::Reply>().error;
  if (error >= AccessError::owner_gone ||
      (error == AccessError::none && reply->payload.size() < to.size())) {
    error = AccessError::owner_gone;
  }
  if (error == AccessError::none && !to.empty()) {
    destination_is_missing_ |=
        guarded_copy(to.data(), reply->payload.data(), to.size()) != Missing::nothing;
  }
  channel_->in().consume();
  return error;
}

AccessError MemoryClient::read(OwnedSpot spot, Bytes to) {
  AccessError error = ask(spot, {MemoryOp::read, spot.key, spot.address, to.size()}, {});
  while (error == AccessError::none) {
    const Bytes fragment = to.subspan(moved_, std::min(to.size() - moved_, max_payload));
    error = take_reply(fragment);
    if (error == AccessError::none && (moved_ += fragment.size()) == to.size()) break;
  }
  return end_request(error);
}

AccessError MemoryClient::apply(OwnedSpot spot, std::span<const AtomicOp> ops, uint64_t& before) {
  AccessError error =
      ask(spot, {MemoryOp::atomic, spot.key, spot.address, 8 * ops.size()}, std::as_bytes(ops));
  if (error == AccessError::none) error = take_reply(std::as_writable_bytes(std::span(&before, 1)));
  // An owner may exit on seeing the update, before it can answer.
  if (error == AccessError::owner_gone && asked_ &&
      channel_->out().committed() == channel_->out().published()) {
    before = channel_->peer_register(memory_protocol::old_value_register);
    error = AccessError::none;
  }
  return end_request(error);
}

AccessError MemoryClient::post_write(OwnedSpot spot, ConstBytes from) {
  if (!reach(spot) || channel_->ended()) return end_request(AccessError::owner_gone);
  for (;;) {
    const ConstBytes rest = from.subspan(moved_);
    const size_t size = next_fragment(rest.size());
    std::byte* room = channel_->out().reserve(size);
    if (!room) return end_request(AccessError::pending);
    const bool missing = guarded_copy(room, rest.data(), size) != Missing::nothing;
    // A last fragment with no bytes ends the write where it has got to.
    const Sequence fragment = channel_->out().publish(memory_protocol::Request{
        MemoryOp::write, spot.key, spot.address + moved_, missing ? 0 : rest.size()});
    moved_ += size;
    if (missing || moved_ == from.size()) {
      posted_.push_back({fragment, missing});
      return end_request(AccessError::none);
    }
    channel_->flush();  // so that the owner copies this fragment out while we copy the next one in
  }
}

AccessError MemoryClient::end_oldest_write() {
  AccessError error = take_reply({});
  if (error == AccessError::pending) return error;
  const PostedWrite write = posted_.front();
  posted_.pop_front();
  channel_->flush();
  // An owner may exit on seeing the bytes, before it can answer.
  if (error == AccessError::owner_gone && channel_->out().committed() >= write.last_fragment)
    error = AccessError::none;
  return write.source_was_missing ? AccessError::local_unmapped : error;
}

AccessError MemoryClient::write(OwnedSpot spot, ConstBytes from) {
  const AccessError error = posted_.empty() ? post_write(spot, from) : AccessError::none;
  return error == AccessError::none ? end_oldest_write() : error;
}

}  // namespace softdpu::fabric
