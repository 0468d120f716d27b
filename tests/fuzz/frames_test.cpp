// Frames of any shape, through the parser and the actions.

#include "doca/flow/actions/reformat.hpp"
#include "doca/flow/match/field.hpp"
#include "fuzz/target.hpp"
#include "wire/offload.hpp"
#include "wire/rss.hpp"

namespace softdpu::test {
namespace {

using wire::Header;

Inputs seed_frames(const std::string& prefix) {
  const std::string ethernet = "020000000002020000000001",
                    tcp = "0001000200000001000000005002010000000000";
  const auto ipv4 = [](const char* protocol) {
    return std::string("450000280000000040") + protocol + "00000a0000010a000002";
  };
  const auto udp = [&](const char* port) {
    return ethernet + "0800" + ipv4("11") + "0001" + port + "00080001";
  };
  const std::string inner = ipv4("06") + tcp;
  const Inputs in_hex{
      ethernet + "8100000588a800060800" + inner,
      ethernet + "86dd60000000001c0040" + std::string(64, '1') + "0600000000000000" + tcp,
      udp("12b5") + "0800000000000700" + ethernet + "0800" + inner,
      udp("17c1") + "02000800000007000107010100000009" + inner,
      udp("0868") + "34ff0030000000070000008501000900" + inner,
      udp("19eb") + "0000700900008109" + inner,
      ethernet + "0800" + ipv4("2f") + "2000080000000007" + inner};
  Inputs seeds;
  for (const std::string& hex : in_hex) {
    std::string& seed = seeds.emplace_back(prefix);
    for (size_t at = 0; at < hex.size(); at += 2)
      seed += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return seeds;
}

bool load_frame(wire::Packet& packet, std::string_view bytes) {
  if (bytes.size() < wire::shortest_frame || bytes.size() > wire::longest_frame) return false;
  packet.load({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  return true;
}

/// The buffer is one allocation, in which ASan would see no stray access.
void check_headers(wire::Packet& packet) {
  INVARIANT(packet.size() >= wire::shortest_frame && packet.size() <= wire::longest_frame);
  packet.verify();
  packet.find_geneve_option(Header::geneve_option, 0x107, 1, 1);
  constexpr std::array<size_t, 38> lengths{14, 4, 4, 2,  20, 40, 1,  4,  20, 8, 8,  12, 14,
                                           4,  4, 2, 20, 40, 1,  4,  20, 8,  8, 12, 8,  4,
                                           4,  8, 4, 4,  8,  8,  16, 4,  4,  4, 4,  4};
  for (unsigned index = 0; index <= lengths.size(); ++index) {
    const Header header = Header::eth + index;
    INVARIANT(packet.has(header)
                  ? packet.offset_of(header) + (index < lengths.size() ? lengths[index] : 8) <=
                        packet.size()
                  : packet.word(header, 32) == 0);
  }
}

TEST_F(Fuzz, frame_parser) {
  const auto packet = std::make_unique<wire::Packet>();
  const auto run = [&](Input input) {
    if (!load_frame(*packet, input.rest())) return false;
    check_headers(*packet);
    constexpr auto both = wire::Rss::both;
    wire::Rss{{0}, wire::Layer::inner, both, both, both, both, true, true}.hash_of(*packet);
    INVARIANT(std::memcmp(packet->data(), input.rest().data(), packet->size()) == 0);
    return true;
  };
  drive({run, seed_frames(""), {}, 5000});
}

TEST_F(Fuzz, frame_actions) {
  const auto packet = std::make_unique<wire::Packet>();
  const flow::NewHeaders tunnel{std::vector<uint8_t>(200), true, 14, 0, 34, 42},
      ethernet{.bytes = std::vector<uint8_t>(14), .ether_type = 12};
  const auto run = [&](Input input) {
    const std::string_view actions = input.take(10);
    if (!load_frame(*packet, input.rest())) return false;
    for (const uint8_t action : actions) {
      check_headers(*packet);
      switch (action % 10) {
        case 0: flow::decapsulate(*packet, ethernet); break;
        case 1: flow::decapsulate(*packet, {.keeps_ethernet = true}); break;
        case 2: flow::translate_to_ipv6(*packet); break;
        case 3: flow::translate_to_ipv4(*packet); break;
        case 4: flow::push_vlan(*packet, wire::ether_type::vlan, 1); break;
        case 5: flow::pop_vlan(*packet); break;
        case 6: wire::fit_headers(*packet, {packet->size(), 1, 1, false}); break;
        case 7: wire::fill_checksums(*packet, {true, true}); break;
        case 8: flow::Field{"", Header::eth + action / 8U, 0, 8}.set(*packet, action); break;
        default: flow::encapsulate(*packet, tunnel);
      }
    }
    check_headers(*packet);
    return true;
  };
  drive(
      {run, seed_frames(spell(std::array<uint8_t, 10>{38, 1, 0, 2, 3, 4, 5, 6, 7, 9})), {}, 5000});
}

}  // namespace
}  // namespace softdpu::test
