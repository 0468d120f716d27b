// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/memory_service.hpp"

#include "fabric/memory/region.hpp"
#include "fabric/process/peer.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

class MemoryService::Server : public Endpoint {
 public:
  explicit Server(MemoryService& service) : service_(service) {}

  void start(std::unique_ptr<Channel> channel) {
    const Lock locked(mutex_);
    channel_ = std::move(channel);
    channel_->attach(*this);
  }

 private:
  using Request = memory_protocol::Request;
  using Reply = memory_protocol::Reply;

  bool progress() override {
    if (!channel_) return false;
    const bool ended = channel_->ended();
    // A client that hangs up has cancelled its requests. One that exits has left its writes to
    // land.
    const Message* message = !ended || channel_->peer().gone() ? channel_->in().peek() : nullptr;
    if (message && serve(message->header<Request>(), message->payload)) return true;
    if (ended) {
      channel_.reset();
      service_.forget(*this);
    }
    return false;
  }

  // Most accesses pass it by, so only the importer's figures mean anything.
  bool describe(StatsEntry&) override { return false; }

  bool serve(const Request& request, ConstBytes payload) {
    const bool reads = request.op == Request::Op::read;
    const size_t reply_size = reads ? std::min(request.length - read_so_far_, max_payload) : 8;
    std::byte* room = channel_->out().reserve(reply_size);
    if (!room) return false;
    const Bytes reply(room, reply_size);

    const bool atomic = request.op == Request::Op::atomic;
    const RegionAccess region(request.key, Domain::pci, request.address, request.length,
                              reads ? Access::remote_read : Access::remote_write);
    // Foreign memory would make this wait for a third process.
    if (error_ == AccessError::none && !region.memory()) {
      error_ = region.ok() ? AccessError::not_permitted : region.error();
    }
    if (reads) {
      read(region, request, reply);
    } else if (atomic) {
      apply(region, request, payload, reply);
    } else {
      write(region, request, payload);
    }
    return true;
  }

  void read(const RegionAccess& region, const Request& request, Bytes reply) {
    if (error_ == AccessError::none) error_ = region.read(read_so_far_, reply);
    read_so_far_ += reply.size();
    if (error_ != AccessError::none || read_so_far_ == request.length) return finish();
    channel_->out().publish(Reply{AccessError::none});
  }

  void write(const RegionAccess& region, const Request& request, ConstBytes fragment) {
    if (fragment.size() < request.length) {
      if (error_ == AccessError::none) error_ = region.write(0, fragment);
      return channel_->in().consume();
    }
    if (error_ == AccessError::none) {
      error_ = region.write_in_order(0, fragment.first(request.length),
                                     [this] { channel_->in().commit(); });
    }
    finish();
  }

  void apply(const RegionAccess& region, const Request& request, ConstBytes payload, Bytes reply) {
    const size_t count = payload.size() / sizeof(AtomicOp);
    if (count == 0 || request.length != 8 * count) error_ = AccessError::not_permitted;
    for (size_t word = 0; word < count && error_ == AccessError::none; ++word) {
      AtomicOp op{};
      std::memcpy(&op, &payload[word * sizeof op], sizeof op);
      uint64_t before = 0;
      error_ = region.apply(8 * word, op, before, [&](uint64_t old) {
        if (word + 1 != count) return;
        channel_->set_register(memory_protocol::old_value_register, old);
        channel_->in().commit();
      });
      std::memcpy(reply.data(), &before, sizeof before);
    }
    finish();
  }

  void finish() {
    channel_->out().publish(Reply{std::exchange(error_, AccessError::none)});
    channel_->in().consume();
    read_so_far_ = 0;
  }

  MemoryService& service_;
  std::unique_ptr<Channel> channel_;
  uint64_t read_so_far_ = 0;
  AccessError error_ = AccessError::none;  // of the request under way
};

void MemoryService::accept(std::unique_ptr<Channel> channel) {
  const auto server = std::make_shared<Server>(*this);
  {
    const Lock lock(mutex_);
    servers_.push_back(server);
  }
  server->start(std::move(channel));
}

void MemoryService::forget(const Server& server) {
  const Lock lock(mutex_);
  std::erase_if(servers_, [&](const auto& held) { return held.get() == &server; });
}

}  // namespace softdpu::fabric
