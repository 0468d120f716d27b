// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/exchange.hpp"
#include "fabric/process/peer.hpp"

#include <algorithm>

namespace softdpu::urom {
namespace {

/// Sends fragments from `sent` on, each under the whole message's frame. True once the last has
/// left.
bool send_fragments(fabric::Channel& channel, const Frame& frame, ConstBytes body, size_t& sent) {
  do {
    const size_t fragment = std::min(body.size() - sent, fabric::max_payload);
    if (!channel.try_send(frame, body.subspan(sent, fragment))) return false;
    sent += fragment;
  } while (sent < body.size());
  return true;
}

}  // namespace

Exchange::Exchange(std::shared_ptr<fabric::PollSet> poll_set, std::function<void()> on_mail)
    : on_mail_(std::move(on_mail)) {
  if (poll_set) join(std::move(poll_set));
}

LinkId Exchange::connect(fabric::Address to, std::string_view port) {
  return add(fabric::Channel::open(to, port));
}

fabric::Listener::Accept Exchange::acceptor() {
  return
      [self = std::static_pointer_cast<Exchange>(shared_from_this())](
          std::unique_ptr<fabric::Channel> channel, ConstBytes) { self->add(std::move(channel)); };
}

LinkId Exchange::add(std::unique_ptr<fabric::Channel> channel) {
  const Lock held(mutex_);
  const LinkId id{++last_link_};
  if (channel) {
    links_.push_back(std::make_unique<Link>(Link{id, std::move(channel)}));
    links_.back()->channel->attach(*this);
  } else {
    post(id, {Topic::closed}, {});
  }
  return id;
}

Exchange::Link* Exchange::find(LinkId id) {
  for (const auto& link : links_) {
    if (link->id == id) return link.get();
  }
  return nullptr;
}

bool Exchange::is_peer_stopped(LinkId link) {
  const Lock held(mutex_);
  const Link* found = find(link);
  return found && found->channel->peer().is_stopped();
}

std::optional<fabric::Address> Exchange::peer(LinkId link) {
  const Lock held(mutex_);
  const Link* found = find(link);
  return found ? std::optional(found->channel->peer_address()) : std::nullopt;
}

void Exchange::send(LinkId link, Frame frame, ConstBytes body) {
  if (body.size() > UINT32_MAX) throw std::length_error("a UROM message");
  frame.length = static_cast<uint32_t>(body.size());
  const Lock held(mutex_);
  Link* found = find(link);
  if (!found) return;
  size_t sent = 0;
  if (!found->backlog.empty() || !send_fragments(*found->channel, frame, body, sent)) [[unlikely]]
    found->backlog.push_back({frame, {body.begin(), body.end()}, sent});
  found->channel->flush();
}

bool Exchange::send_backlog(Link& link) {
  const fabric::Sequence before = link.channel->out().published();
  for (; !link.backlog.empty(); link.backlog.pop_front()) {
    Outgoing& next = link.backlog.front();
    if (!send_fragments(*link.channel, next.frame, next.body, next.sent)) break;
  }
  return link.channel->out().published() != before;
}

bool Exchange::progress() {
  bool worked = false, any_ended = false;
  for (const auto& link : links_) link->ended = link->channel->ended();
  for (const auto& link : links_) {
    worked |= receive(*link);
    any_ended |= link->ended;
    if (!link->backlog.empty()) worked |= send_backlog(*link);
  }
  if (!any_ended) [[likely]]
    return worked;
  for (const auto& link : links_) {
    if (link->ended) post(link->id, {Topic::closed}, {});
  }
  std::erase_if(links_, [](const auto& link) { return link->ended; });
  return true;
}

bool Exchange::receive(Link& link) {
  fabric::RingReader& in = link.channel->in();
  size_t taken = 0;
  for (; taken < fabric::Ring::slot_count; ++taken, in.consume()) {
    const fabric::Message* fragment = in.peek();
    if (!fragment) break;
    const auto frame = fragment->header<Frame>();
    const size_t received = link.partial.size() + fragment->payload.size();
    if (frame.topic == Topic::closed || received > frame.length) [[unlikely]] {
      link.ended = true;  // its peer is broken
      break;
    }
    if (link.partial.empty() && fragment->payload.size() == frame.length) [[likely]] {
      post(link.id, frame, fragment->payload);
      continue;
    }
    link.partial.insert(link.partial.end(), fragment->payload.begin(), fragment->payload.end());
    if (link.partial.size() < frame.length) continue;
    post(link.id, frame, link.partial);
    link.partial.clear();
  }
  return taken != 0;
}

void Exchange::post(LinkId from, Frame frame, ConstBytes body) {
  const size_t offset = arrived_.bodies.size();
  arrived_.bodies.insert(arrived_.bodies.end(), body.begin(), body.end());
  arrived_.letters.push_back({from, frame, offset});
  waiting_.store(true, std::memory_order_relaxed);
  on_mail_();
}

bool Exchange::swap_out(Mail& mail) {
  mail.letters.clear();
  mail.bodies.clear();
  const Lock held(mutex_);
  waiting_.store(false, std::memory_order_relaxed);
  mail.letters.swap(arrived_.letters);
  mail.bodies.swap(arrived_.bodies);
  return true;
}

bool Exchange::has_mail() const {
  const Lock held(mutex_);
  return !arrived_.letters.empty();
}

void Exchange::close(LinkId link) {
  const Lock held(mutex_);
  std::erase_if(links_, [link](const auto& each) { return each->id == link; });
}

void Exchange::close_all() {
  const Lock held(mutex_);
  links_.clear();
}

}  // namespace softdpu::urom
