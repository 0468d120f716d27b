// SPDX-License-Identifier: Apache-2.0
// What UROM's hosts, daemon and workers read from each other: frames, and the records in them.

#include "doca/urom/exchange.hpp"
#include "doca/urom/service_file.hpp"
#include "fuzz/puppet.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

TEST_F(Fuzz, urom_frames) {
  using urom::Frame;
  using urom::Topic;
  const auto exchange = std::make_shared<urom::Exchange>(nullptr, [] {});
  const auto listener = fabric::Listener::open("urom", exchange->acceptor());

  const auto run = [&](Input input) {
    const auto peer = Puppet::holding(fabric::Channel::open(fabric::self(), "urom"));
    std::string sent, delivered;
    for (const Move& move : Move::all_in(input)) {
      if (peer->play(move) && move.kind == Move::Kind::send) sent += move.payload();
    }
    peer->close();

    bool closed = false;
    urom::Mail mail;
    INVARIANT(eventually([&] {
      if (!exchange->collect(mail)) return false;
      for (const urom::Letter& letter : mail.letters) {
        INVARIANT(!closed);  // owners forget the link when they hear that
        closed = letter.frame.topic == Topic::closed;
        delivered += urom::text_of(mail.body(letter));
      }
      return closed;
    }));
    INVARIANT(sent.starts_with(delivered));  // no byte is dropped from the middle, or made up
    return delivered == sent;
  };
  const Frame long_one{Topic::command, 40'000, 1, 2};
  drive(
      {run,
       {spell(Move::send(Frame{Topic::catalog}), Move::send(Frame{Topic::no_worker, 3}, 0, "why")),
        spell(Move::send(long_one, 32'768), Move::send(long_one, 7'232))},
       {spell(Move::send(Frame{Topic::closed}), Move::send(Frame{Topic::catalog})),
        spell(Move::send(Frame{Topic::command, 1}, 2), Move::send(Frame{Topic::command, 1}, 1))},
       100});
  exchange->close_all();
}

/// A record has one spelling, and nothing less than all of it will do.
template <class Record>
bool decodes(std::string_view bytes) {
  const std::optional<Record> record = urom::decode<Record>(raw(bytes));
  if (!record) return false;
  const std::string again = urom::encode(*record);
  INVARIANT(bytes.starts_with(again));
  INVARIANT(!urom::decode<Record>(raw(again).first(again.size() - 1)));
  return true;
}

TEST_F(Fuzz, urom_service_file) {
  const auto run = [](Input input) {
    const std::string path = file_holding(input);
    setenv("DOCA_UROM_SERVICE_FILE", path.c_str(), 1);
    const auto devices = urom::consult_service_file({0, 0xb1, 0, 0});
    INVARIANT(devices.ok() || devices.status().breach()->found.find(path) != std::string::npos);
    return devices.ok();
  };
  drive({run,
         {"# hosts\n10.9.8.7 dpu a 03:00.0 x\nlocalhost dpu b b1:00.0 mlx5_2:1,mlx5_3:1\n"},
         {},
         200});
}

TEST_F(Fuzz, urom_records) {
  using namespace urom;
  const auto run = [](Input input) {
    constexpr std::array readers{decodes<Catalog>, decodes<Lease>, decodes<Grant>,
                                 decodes<Addresses>, decodes<std::vector<Member>>};
    const auto reader = readers[input.take<uint8_t>() % readers.size()];
    return reader(input.rest());
  };
  const std::vector<PluginAddress> addresses{{"plugin", "address"}};
  drive({run,
         {'\0' + encode(Catalog{.plugins = {{}}, .cpus = 8}),
          '\1' + encode(Lease{.cpus = {1, 2}, .environment = {"A=b"}, .net_devices = {"mlx5_0"}}),
          '\2' + encode(Grant{}), '\3' + encode(Addresses{addresses, "fault"}),
          '\4' + encode(std::vector<Member>{{1, {}, addresses, {{0, 64, "memh", "mkey"}}}})}});
}

}  // namespace
}  // namespace softdpu::test
