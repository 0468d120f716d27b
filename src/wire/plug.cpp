// SPDX-License-Identifier: Apache-2.0
#include "wire/plug.hpp"

#include <algorithm>

#include "wire/link.hpp"

namespace softdpu::wire {
namespace {

/// Each name says its node, as a cable's ends are on two.
constexpr NodeNumber names_node{0};

std::string prefix_of(const End& end) { return fmt::format("wire/{}/{}/", end.node, end.name); }
std::string name_of(const End& end, Role role) {
  return prefix_of(end) + std::string(role_names[static_cast<size_t>(role)]);
}

std::string new_name(const End& end, Role role) {
  static std::atomic<unsigned> made{0};
  const fabric::Address self = fabric::self();
  return fmt::format("{}-{}-{}-{}", name_of(end, role), static_cast<uint32_t>(self.number),
                     self.incarnation, ++made);
}

}  // namespace

Plug::Plug(End end, Role role, Take take, std::function<void()> after_burst)
    : end_(std::move(end)),
      role_(role),
      name_(new_name(end_, role)),
      take_(std::move(take)),
      after_burst_(std::move(after_burst)) {
  if (role != Role::speaker) {
    const auto accept = [this](std::unique_ptr<fabric::Channel> channel, ConstBytes peer) {
      attach(std::move(channel), {reinterpret_cast<const char*>(peer.data()), peer.size()});
    };
    listener_ = fabric::Listener::publish_on(names_node, name_, accept);
  }
  try {
    if (is_program()) {
      for (const std::string& name : fabric::list_published(prefix_of(end_), names_node)) {
        if (role_of(name) != role_) call(name);
      }
    } else {
      find_programs();
    }
  } catch (...) {
    listener_.reset();
    const Lock lock(hub_.mutex());
    links_.clear();
    throw;
  }
  {
    const Lock lock(hub_.mutex());
    hub_.add(*this);
    hub_.wake();
  }
  if (is_program()) await_being_known();
}

/// Or a brief program could end, and a capture be stopped, before that capture had its channel.
void Plug::await_being_known() const {
  const Clock::time_point give_up = Clock::now() + Hub::patience;
  for (Backoff backoff; Clock::now() < give_up; backoff.pause()) {
    const Lock lock(hub_.mutex());
    if (is_known()) return;
  }
}

void Plug::finish_handing_over() const {
  if (std::ranges::count(programs_at(end_), role_, role_of) < 2) return;
  const Clock::time_point give_up = Clock::now() + Hub::patience;
  for (Backoff backoff; Clock::now() < give_up; backoff.pause()) {
    const Lock lock(hub_.mutex());
    if (std::ranges::none_of(links_,
                             [](const auto& link) { return bool(link->channel->in().peek()); }))
      return;
  }
}

Plug::~Plug() {
  listener_.reset();
  for (Backoff backoff;; backoff.pause()) {
    const Lock lock(hub_.mutex());
    flush_links();
    if (holds_back_output()) continue;
    links_.clear();
    hub_.remove(*this);
    hub_.notice_congestion();
    return;
  }
}

Role Plug::role_of(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  return static_cast<Role>(
      std::find(role_names.begin(), role_names.end() - 1, name.substr(0, name.find('-'))) -
      role_names.begin());
}

std::vector<std::string> Plug::programs_at(const End& end) {
  std::vector<std::string> names = fabric::list_published(prefix_of(end), names_node);
  std::erase_if(names, [](const std::string& name) {
    return role_of(name) >= Role::listener || !fabric::find_published(name, names_node);
  });
  return names;
}

std::unique_ptr<fabric::Listener> Plug::reserve(ProgramState state) const {
  return fabric::Listener::publish_on(
      names_node,
      fmt::format("{}-{}", state_names[static_cast<size_t>(state)], name_of(end_, role_)),
      [](std::unique_ptr<fabric::Channel>, ConstBytes) {});
}

void Plug::find_programs() {
  for (const std::string& name : programs_at(end_)) {
    Lock lock(hub_.mutex());
    const bool is_linked =
        std::ranges::any_of(links_, [&](const auto& link) { return link->peer == name; });
    lock.unlock();
    if (!is_linked) call(name);
  }
}

void Plug::call(const std::string& name) {
  const std::optional<fabric::Address> peer = fabric::find_published(name, names_node);
  if (auto channel =
          peer ? fabric::Channel::open(*peer, name, std::as_bytes(std::span(name_))) : nullptr)
    attach(std::move(channel), name);
}

void Plug::attach(std::unique_ptr<fabric::Channel> channel, std::string name) {
  const Lock lock(hub_.mutex());
  Link& link = *links_.emplace_back(std::make_unique<Link>(std::move(channel), std::move(name)));
  link.channel->attach(hub_);
  link.tell(state_, is_ready_);
  link.channel->flush();
  choose_targets();
}

void Plug::choose_targets() {
  targets_.clear();
  has_rivals_ = false;
  std::array<Link*, 2> first{};  // by Role
  for (const auto& link : links_) {
    link->known_rank = link->rank();
    if (link->role == Role::speaker || link->channel->ended() ||
        (!only_program_.empty() && link->peer != only_program_))
      continue;
    if (link->role == Role::listener) {
      if (std::ranges::find(targets_, link->peer, &Link::peer) == targets_.end())
        targets_.push_back(link.get());
      continue;
    }
    Link*& best = first[static_cast<size_t>(link->role)];
    if (best && best->peer == link->peer) continue;
    has_rivals_ |= best != nullptr;
    if (!best || link->known_rank < best->known_rank) best = link.get();
  }
  if (first[0] || first[1]) targets_.push_back(first[1] ? first[1] : first[0]);
}

void Plug::follow_states() {
  const auto has_changed = [](const auto& link) {
    return link->rank() != link->known_rank || link->channel->ended();
  };
  if (std::ranges::any_of(links_, has_changed)) choose_targets();
}

void Plug::speak_to(std::string program) {
  only_program_ = std::move(program);
  choose_targets();
}

Plug::Sent Plug::send(Kind kind, Octets bytes) {
  if (has_rivals_) [[unlikely]]
    follow_states();
  bool has_all = true;
  for (Link* link : targets_) has_all &= link->send(kind, bytes);
  return targets_.empty() ? Sent::nobody_there : has_all ? Sent::yes : Sent::lost;
}

void Plug::answer(Link& link, std::string_view text) {
  Octets left(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  for (; left.size() > longest_record; left = left.subspan(longest_record))
    link.send(Kind::answer_part, left.first(longest_record));
  link.send(Kind::answer_end, left);
}

void Plug::flush_links() {
  for (const auto& link : links_) link->flush();
}

void Plug::set_ready() {
  if (!std::exchange(is_ready_, true)) tell_state();
}

void Plug::set_state(ProgramState state) {
  state_ = state;
  tell_state();
}

void Plug::tell_state() {
  for (const auto& link : links_) link->tell(state_, is_ready_);
  flush_links();
}

bool Plug::knows_states() const {
  return !has_rivals_ || std::ranges::all_of(links_, [](const auto& link) {
    return link->has_told() && link->rank() == link->known_rank;
  });
}

bool Plug::is_program_ready() const {
  return has_program() && knows_states() && targets_.front()->is_ready();
}

fabric::Address Plug::program() const { return targets_.front()->channel->peer_address(); }

bool Plug::is_known() const {
  return std::ranges::all_of(links_, [](const auto& link) { return link->channel->accepted(); });
}

bool Plug::is_drained() const {
  return std::ranges::all_of(links_, [](const auto& link) { return link->unread() == 0; });
}

bool Plug::holds_back_output() const { return std::ranges::any_of(links_, &Link::holds_back); }

bool Plug::read(Link& link) {
  if (!link.read(hub_, take_)) return false;
  if (after_burst_) after_burst_();
  hub_.flush();  // so that a sender which has its acknowledgement finds the frames gone on
  link.acknowledge();
  return true;
}

void Plug::add_to_stats(fabric::StatsEntry& entry) const {
  for (const auto& link : links_) link->add_to_stats(entry);
}

bool Plug::progress() {
  if (has_rivals_) follow_states();
  bool has_worked = false;
  for (size_t index = 0; index < links_.size(); ++index) {
    Link& link = *links_[index];
    const bool has_ended = link.channel->ended();
    has_worked |= link.send_backlog(hub_);
    has_worked |= read(link);
    if (!has_ended || link.channel->in().peek()) continue;
    unread_ += link.unread();
    links_.erase(links_.begin() + static_cast<ptrdiff_t>(index));
    choose_targets();
    return true;
  }
  return has_worked;
}

}  // namespace softdpu::wire
