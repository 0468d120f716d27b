// SPDX-License-Identifier: Apache-2.0
#include "fuzz/puppet.hpp"

#include "fabric/process/local_process.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

Move Move::note(size_t index, uint64_t value) {
  Move move{.kind = index == 0 ? Kind::register_0 : Kind::register_1};
  move.set_header(value);
  return move;
}

std::vector<Move> Move::all_in(Input input) {
  std::vector<Move> moves;
  while (!input.empty() && moves.size() < most) {
    Move& move = moves.emplace_back(input.take<Move>());
    if (move.kind > Kind::consume) move.kind = Kind::send;
    move.size = std::min<size_t>(move.size, fabric::max_payload);
  }
  return moves;
}

std::string Move::payload() const {
  std::string bytes(front.data(), front.size());
  bytes.resize(size, 'p');
  return bytes;
}

std::shared_ptr<Puppet> Puppet::holding(std::unique_ptr<fabric::Channel> channel) {
  INVARIANT(channel);
  const auto puppet = std::make_shared<Puppet>();
  const Lock held(puppet->mutex());
  puppet->channel_ = std::move(channel);
  puppet->channel_->attach(*puppet);
  return {puppet.get(), [puppet](Puppet* last) { last->close(); }};
}

bool Puppet::send(const Move& move, std::string_view payload) {
  const Lock held(mutex_);
  const bool sent = channel_->try_send(move.raw_header, raw(payload));
  channel_->flush();
  return sent;
}

bool Puppet::play(const Move& move) {
  if (move.kind == Move::Kind::send) return send(move, move.payload());
  const Lock held(mutex_);
  if (move.kind != Move::Kind::consume) {
    channel_->set_register(move.kind == Move::Kind::register_1, move.header<uint64_t>());
  } else if (channel_->in().peek()) {
    channel_->in().consume();
  }
  channel_->flush();
  return true;
}

std::vector<Puppet::Heard> Puppet::settle(const std::function<void()>& nudge) {
  std::vector<Heard> heard;
  const auto text = [](ConstBytes bytes) {
    return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  const auto settled = [&] {
    nudge();
    const Lock held(mutex_);
    const bool done =
        channel_->ended() || channel_->out().catch_up() == channel_->out().published();
    for (; const fabric::Message* message = channel_->in().peek(); channel_->in().consume()) {
      heard.push_back({text(message->raw_header), text(message->payload)});
      INVARIANT(heard.size() < 1000);  // no target has that much memory to read
    }
    channel_->flush();
    return done;
  };
  INVARIANT(eventually(settled));
  return heard;
}

bool Puppet::ended() const {
  const Lock held(mutex_);
  return channel_->ended();
}

void Puppet::close() {
  const Lock held(mutex_);
  channel_.reset();
}

PuppetPort::PuppetPort(std::string port, decltype(fabric::Listener::open)& listen)
    : listener_(listen(std::move(port), [this](auto channel, ConstBytes) {
        auto puppet = Puppet::holding(std::move(channel));
        const std::lock_guard lock(mutex_);
        called_.swap(puppet);
      })) {}

std::shared_ptr<Puppet> PuppetPort::accept() {
  std::shared_ptr<Puppet> puppet;
  INVARIANT(eventually([&] {
    const std::lock_guard lock(mutex_);
    return (puppet = std::move(called_)) != nullptr;
  }));
  return puppet;
}

fabric::Address library_node() {
  const std::vector<fabric::Address> others = fabric::LocalProcess::get().directory().others();
  INVARIANT(others.size() == 1);
  return others.front();
}

}  // namespace softdpu::test
