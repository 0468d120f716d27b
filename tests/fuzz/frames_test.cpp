// SPDX-License-Identifier: Apache-2.0
// Frames of any shape, through the parser and the actions.

#include "doca/flow/actions/crypto_headers.hpp"
#include "doca/flow/crypto/esp.hpp"
#include "doca/flow/crypto/psp.hpp"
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
      udp("1b58") + "3000000008020906010203040802" + "0802",
      udp("03e8") + "04020001000000070000000000000001" + "0000000000000000" + inner,
      ethernet + "0800" + "45000044000000004032" + "00000a0000010a000002" + std::string(96, '0'),
      ethernet + "0800" + ipv4("2f") + "2000080000000007" + inner};
  Inputs seeds;
  for (const std::string& hex : in_hex) {
    std::string& seed = seeds.emplace_back(prefix);
    for (size_t at = 0; at < hex.size(); at += 2)
      seed += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return seeds;
}

/// After UDP port 7000, with a length field and options.
const wire::CustomHeaders described{
    {.length = {32, {0, 4}, 4},
     .options_offset = 32,
     .option_type = {0, 8},
     .option_length = {0, {8, 8}, 1},
     .samplers = {{0, 16, 32, wire::CustomHeader::Layers::first, 9}},
     .arcs = {{wire::CustomHeader::Arc::After::udp, 7000}}}};

bool load_frame(wire::Packet& packet, std::string_view bytes) {
  if (bytes.size() < wire::shortest_frame || bytes.size() > wire::longest_frame) return false;
  packet.load({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  packet.look_for(described);
  return true;
}

/// The buffer is one allocation, in which ASan would see no stray access.
void check_headers(wire::Packet& packet) {
  INVARIANT(packet.size() >= wire::shortest_frame && packet.size() <= wire::longest_frame);
  packet.verify();
  packet.find_geneve_option(Header::geneve_option, 0x107, 1, 1);
  const auto check = [&packet](Header header, size_t length) {
    INVARIANT(packet.has(header) ? packet.offset_of(header) + length <= packet.size()
                                 : packet.word(header, 32) == 0);
  };
  constexpr std::array of_layer{14, 4, 4, 2, 20, 40, 1, 1, 1, 4, 20, 8, 8, 12};
  constexpr std::array of_tunnel{8, 4, 4, 8, 4, 4, 8, 8, 16, 8, 8, 8, 4, 4, 4, 4, 4, 8};
  static_assert(Header::eth + 2 * of_layer.size() == Header::vxlan &&
                Header::vxlan + (of_tunnel.size() - 1) == Header::geneve_option);
  for (unsigned index = 0; index < 2 * of_layer.size(); ++index)
    check(Header::eth + index, of_layer[index % of_layer.size()]);
  for (unsigned index = 0; index < of_tunnel.size(); ++index)
    check(Header::vxlan + index, of_tunnel[index]);
  check(Header::sample, 4);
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

TEST_F(Fuzz, frame_crypto) {
  using flow::CryptoHeaders;
  const auto packet = std::make_unique<wire::Packet>();
  const std::array<uint8_t, 16> key{};
  flow::SecurityAssociation esp(key, {.icv_size = 16, .window = 32, .has_extended_numbers = true});
  flow::PspSender sender(key);
  flow::PspReceiver receiver;
  const auto run = [&](Input input) {
    const std::string_view actions = input.take(6);
    if (!load_frame(*packet, input.rest())) return false;
    for (const uint8_t action : actions) {
      check_headers(*packet);
      const CryptoHeaders headers{static_cast<CryptoHeaders::Mode>(action >> 3 & 3),
                                  (action & 32) != 0, 16,
                                  std::vector<uint8_t>(action & 64 ? 50 : 24)};
      switch (action % 8) {
        case 0: flow::add_crypto_headers(*packet, headers); break;
        case 1: esp.encrypt(*packet, true, false); break;
        case 2: esp.decrypt(*packet, true, false); break;
        case 3: sender.encrypt(*packet); break;
        case 4: receiver.decrypt(*packet); break;
        default: flow::remove_crypto_headers(*packet, headers);
      }
    }
    check_headers(*packet);
    return true;
  };
  drive({run, seed_frames(spell(std::array<uint8_t, 6>{3, 8, 1, 2, 13, 4})), {}, 5000});
}

}  // namespace
}  // namespace softdpu::test
