// SPDX-License-Identifier: Apache-2.0
// What a peer can put in a ring, on a process's socket, and in a request for memory.

#include <poll.h>
#include <sys/socket.h>

#include <fstream>

#include "fabric/memory/region.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/stats.hpp"
#include "fuzz/arena.hpp"
#include "fuzz/puppet.hpp"
#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

namespace softdpu::test {
namespace {

struct RingMove {
  enum Kind : uint8_t { write, read, corrupt_next_slot, corrupt_slots, corrupt_acks, kinds };
  uint8_t kind, repeats;
  uint16_t number;  // a length, or the offset of a word
  uint32_t word;
};

/// Both ends of a ring whose memory a third party scribbles on.
class SpoiledRing {
 public:
  explicit SpoiledRing(fabric::Ring::Storage& storage) : storage_(storage) {
    std::memset(static_cast<void*>(&storage.slots), 0, sizeof storage.slots);
  }

  void play(const RingMove& move) {
    const auto scribble = [&](const void* start, size_t size) {
      const uint64_t address = address_of(start) + (move.number & ~3U) % size;
      std::memcpy(pointer_to(address), &move.word, sizeof move.word);
    };
    switch (move.kind % RingMove::kinds) {
      case RingMove::write: return write(move.number % (fabric::max_payload + 1));
      case RingMove::read: return read();
      case RingMove::corrupt_next_slot: return scribble(reader_.watched_line(), cache_line);
      case RingMove::corrupt_slots: return scribble(&storage_.slots, sizeof storage_.slots);
      default: return scribble(&acks_, sizeof acks_);
    }
  }

  bool is_drained() const { return reader_.consumed() == writer_.published(); }

 private:
  bool is_shared(const void* start, size_t size) const {
    return AddressRange{address_of(&storage_), sizeof storage_}.contains(address_of(start), size);
  }

  void write(size_t length) {
    if (std::byte* room = writer_.reserve(length)) {
      INVARIANT(length <= fabric::Ring::inline_size || is_shared(room, length));
      std::memset(room, 1, std::min<size_t>(length, 64));
      writer_.publish(length);
    }
    const fabric::Sequence believed = writer_.catch_up();
    INVARIANT(believed >= std::exchange(believed_, believed));
    INVARIANT(believed <= writer_.committed() && writer_.committed() <= writer_.published());
  }

  void read() {
    const bool was_corrupt = reader_.corrupt();
    INVARIANT(!reader_.has_message() || reader_.begin_batch(4) <= 4);
    const fabric::Message* message = reader_.peek();
    if (!message) return;
    INVARIANT(!was_corrupt && message->payload.size() <= fabric::max_payload);
    INVARIANT(is_shared(message->payload.data(), message->payload.size()));
    reader_.commit();
    reader_.consume();
    reader_.acknowledge();
  }

  fabric::Ring::Storage& storage_;
  fabric::Ring::Acks acks_{};
  fabric::RingWriter writer_{storage_, acks_};
  fabric::RingReader reader_{storage_, acks_};
  fabric::Sequence believed_ = 0;
};

TEST_F(Fuzz, ring) {
  const auto storage = std::make_unique<fabric::Ring::Storage>();
  const auto run = [&](Input input) {
    SpoiledRing ring(*storage);
    for (int count = 0; count < 16 && !input.empty(); ++count) {
      const auto move = input.take<RingMove>();
      for (int done = 0; done <= move.repeats; ++done) ring.play(move);
    }
    return ring.is_drained();
  };
  using enum RingMove::Kind;
  const RingMove drain{read, 255};
  drive({run,
         {spell(RingMove{write, 255, 8}, RingMove{write, 1, 8}, drain),
          spell(RingMove{write, 9, 30'000}, drain, RingMove{write, 3, 30'000}, drain),
          spell(RingMove{write, 2, 100}, RingMove{corrupt_next_slot, 0, 4, 5000}, drain,
                RingMove{corrupt_acks, 0, 0, 2}, RingMove{write, 0, 0}, drain)},
         {},
         200});
}

/// One message on the socket. Its port and private data follow.
struct SocketMove {
  enum Attachment : uint8_t { nothing, node_page, channel_memory, wrong_size, attachments };
  std::array<char, sizeof(fabric::Control)> flips;  // of a hello
  std::array<char, 320> shared;                     // how a channel's memory begins
  uint8_t attachment, trailer_size, missing_bytes;
};

std::string socket_move(const fabric::Control& control, uint8_t attachment = 0,
                        const std::string& trailer = "") {
  SocketMove move{.attachment = attachment, .trailer_size = static_cast<uint8_t>(trailer.size())};
  std::string flips = spell(control);
  flip(flips, spell(fabric::Control{}));
  flips.copy(move.flips.data(), move.flips.size());
  return spell(move) + trailer;
}

/// Only a Channel knows it, so this looks at one's mapping.
size_t channel_memory_size() {
  const auto channel = fabric::Channel::open(fabric::self(), "nowhere");
  const uint64_t inside = address_of(channel->in().watched_line());
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const uint64_t start = std::stoull(line, nullptr, 16);
    const uint64_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    if (start <= inside && inside < end) return end - start;
  }
  return 0;
}

void send_with(const Fd& socket, std::string message, const Fd& attachment) {
  iovec part{message.data(), message.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> space{};
  msghdr header{.msg_iov = &part, .msg_iovlen = 1};
  if (const int fd = attachment.get(); fd >= 0) {
    const cmsghdr rights{CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    spell(rights, fd).copy(space.data(), space.size());
    header.msg_control = space.data();
    header.msg_controllen = space.size();
  }
  sendmsg(socket.get(), &header, MSG_NOSIGNAL);  // the library may have hung up already
}

/// What the library says until it hangs up, which it must do once we have.
std::vector<fabric::Control> last_words(const Fd& socket) {
  shutdown(socket.get(), SHUT_WR);
  for (std::vector<fabric::Control> heard;;) {
    pollfd readable{socket.get(), POLLIN, 0};
    const int ready = poll(&readable, 1, 60'000);
    INVARIANT(ready != 0);
    fabric::Control control;
    const ssize_t size = recv(socket.get(), &control, sizeof control, 0);
    if (size == 0) return heard;
    if (size < 0) continue;  // libFuzzer's alarm, or the reset that stands for unread messages
    INVARIANT(size == sizeof control);
    heard.push_back(control);
  }
}

TEST_F(Fuzz, fabric_socket) {
  const Dev dev = open_device();
  std::vector<char> memory(8);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  export_pci(mmap.get(), dev.get());
  const fabric::ProcessNumber node = library_node().number;
  const std::array<size_t, 4> sizes{0, sizeof(fabric::ProcessPage), channel_memory_size(), 4096};

  using Kind = fabric::Control::Kind;
  const auto run = [&](Input input) {
    const Fd socket = fabric::LocalProcess::get().directory().connect(node);
    size_t offers = 0;
    for (int count = 0; count < 8 && !input.empty(); ++count) {
      const auto move = input.take<SocketMove>();
      std::string message = spell(fabric::Control{});
      flip(message, {move.flips.data(), move.flips.size()});
      offers += Input(message).take<fabric::Control>().kind == Kind::offer;
      message += input.take(move.trailer_size);
      message.resize(message.size() - move.missing_bytes % message.size());
      const size_t size = sizes[move.attachment % SocketMove::attachments];
      const Fd file = size == 0 ? Fd() : make_memory_file("fuzz", size);
      if (file) INVARIANT(pwrite(file.get(), move.shared.data(), move.shared.size(), 0) > 0);
      send_with(socket, message, file);
    }
    const std::vector<fabric::Control> heard = last_words(socket);
    INVARIANT(!heard.empty() && heard.front().kind == Kind::hello);  // it survived the last input
    size_t taken = 0;
    for (const fabric::Control& control : heard) taken += control.kind == Kind::taken;
    return offers > 0 && taken == offers;
  };
  const std::string hello = socket_move({.kind = Kind::hello}, SocketMove::node_page);
  const auto offer = [](std::string_view port) {
    return socket_move(
        {.kind = Kind::offer, .value = 1, .port_length = static_cast<uint32_t>(port.size())},
        SocketMove::channel_memory, std::string(port));
  };
  drive({run,
         {hello + socket_move({.kind = Kind::ready, .value = 1}) + offer(fabric::stats_port),
          hello + offer(fabric::memory_protocol::port) + socket_move({.kind = Kind::doorbell}),
          hello + socket_move({.kind = Kind::taken}) + socket_move({.kind = Kind::dropped}) +
              offer("nowhere")},
         {},
         100});
}

TEST_F(Fuzz, memory_service) {
  using namespace fabric;
  using Request = memory_protocol::Request;
  Arena arena;
  const auto spec = [](AddressRange range, Access access) {
    return Region::Spec{.range = range, .access = access, .memory = pointer_to(range.start)};
  };
  const std::array regions{
      Region(spec(arena.writable(), Access::remote_read | Access::remote_write)),
      Region(spec(arena.readable(), Access::remote_read))};

  // An input's keys 0 and 1 are the regions', and its addresses count from their starts.
  const auto run = [&](Input input) {
    arena.restore();
    const auto client = Puppet::holding(Channel::open(self(), memory_protocol::port));
    bool all_served = true;
    for (Move move : Move::all_in(input)) {
      auto request = move.header<Request>();
      const auto index = static_cast<uint32_t>(request.key);
      const Region& region = regions[index % 2];
      if (index < 2) request.key = region.key();
      request.address += region.spec().range.start;
      move.set_header(request);
      if (move.kind != Move::Kind::send || !client->play(move)) continue;

      std::string data;
      bool served = true;
      for (const auto& reply : client->settle()) {
        served = Input(reply.header).take<memory_protocol::Reply>().error == AccessError::none;
        data += reply.payload;
      }
      if (served && request.op == Request::Op::read) {
        INVARIANT(data.size() == request.length);
        INVARIANT(Arena::holds(arena.writable(), request.address, data) ||
                  Arena::holds(arena.readable(), request.address, data));
      }
      INVARIANT(arena.is_intact() && !client->ended());
      all_served &= served;
    }
    return all_served;
  };
  using enum Request::Op;
  drive({run,
         {spell(Move::send(Request{read, Key{1}, 0, Arena::range_size})),
          spell(Move::send(Request{write, Key{0}, 0, 300}, 200),
                Move::send(Request{write, Key{0}, 200, 100}, 100),
                Move::send(Request{read, Key{0}, 196, 8})),
          spell(Move::send(Request{atomic, Key{0}, Arena::range_size - 8, 8}, 0,
                           spell(AtomicOp{AtomicOp::Kind::fetch_add, 5})))},
         {},
         100});
}

}  // namespace
}  // namespace softdpu::test
