// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/actions/program.hpp"

#include "doca/flow/crypto/esp.hpp"
#include "doca/flow/crypto/psp.hpp"

namespace softdpu::flow {
namespace {

/// Packet::parse() leaves out the fields that are costly to fill in.
Bits operand(const Field& field, Packet& packet) {
  if (field.header == Header::checks) packet.verify();
  if (field.header == Header::time) packet.read_clock();
  return field.get(packet);
}

struct Performer {
  Fate operator()(const step::Set& set) const {
    set.layout.scatter(set.values.empty() ? values : set.values.data(), packet);
    return {};
  }
  Fate operator()(const step::Copy& copy) const {
    copy.to.set(packet, operand(copy.from, packet));
    return {};
  }
  Fate operator()(const step::Add& add) const {
    add.to.set(packet, add.to.get(packet) + (add.from ? operand(*add.from, packet) : add.constant));
    return {};
  }
  Fate operator()(const step::Count& count) const {
    count.counter->tally.count(journey);
    return {};
  }
  Fate operator()(const step::Mark& mark) const {
    wire::Color& color = packet.facts().color;
    Meter trial = mark.meter->meter;
    color = trial.mark(packet.size(), mark.given.value_or(color), now);
    if (!journey.story) mark.meter->meter = trial;
    return mark.drops_red && color == wire::Color::red ? Fate(wire::Drop::meter) : std::nullopt;
  }
  Fate operator()(const step::Encap& encap) const {
    return encapsulate(packet, encap.with->headers);
  }
  Fate operator()(const step::Decap& decap) const {
    return decapsulate(packet, decap.with->headers);
  }
  Fate operator()(const step::PushVlan& push) const {
    return push_vlan(packet, push.type, push.tci);
  }
  Fate operator()(const step::PopVlan&) const {
    pop_vlan(packet);
    return {};
  }
  Fate operator()(const step::Nat64& nat) const {
    if (nat.to_ipv6) return translate_to_ipv6(packet);
    translate_to_ipv4(packet);
    return {};
  }
  Fate operator()(const step::AddCryptoHeaders& add) const {
    return add_crypto_headers(packet, add.headers);
  }
  Fate operator()(const step::RemoveCryptoHeaders& remove) const {
    return remove_crypto_headers(packet, remove.headers);
  }
  Fate operator()(const step::Encrypt& encrypt) const {
    if (encrypt.with->psp) return encrypt.with->psp->encrypt(packet);
    return encrypt.with->esp->encrypt(packet, encrypt.numbers_frames, journey.story != nullptr);
  }
  Fate operator()(const step::DecryptEsp& decrypt) const {
    decrypt.with->esp->decrypt(packet, decrypt.checks_replay, journey.story != nullptr);
    journey.tell("  ipsec_syndrome is {}, and ipsec_ar_syndrome {}", packet.facts().ipsec_syndrome,
                 packet.facts().replay_syndrome);
    return {};
  }
  Fate operator()(const step::DecryptPsp& decrypt) const {
    decrypt.with->decrypt(packet);
    journey.tell("  psp_syndrome is {}", packet.facts().psp_syndrome);
    return {};
  }

  const wire::Journey& journey;
  Packet& packet;
  const uint64_t* values;
  Clock::time_point now;
};

struct Describer {
  std::string operator()(const step::Set& set) const {
    return "set " + set.layout.text(set.values.empty() ? values : set.values.data());
  }
  std::string operator()(const step::Copy& copy) const {
    return fmt::format("copy {} bits of {} to {}", copy.from.width, copy.from.name, copy.to.name);
  }
  std::string operator()(const step::Add& add) const {
    return fmt::format("add {} to {}",
                       add.from ? std::string(add.from->name) : std::to_string(add.constant),
                       add.to.name);
  }
  std::string operator()(const step::Count& count) const {
    return fmt::format("count ({} frames)", count.counter->tally.frames);
  }
  std::string operator()(const step::Mark&) const { return "meter"; }
  std::string operator()(const step::Encap& encap) const {
    return fmt::format("encap in {} bytes", encap.with->headers.bytes.size());
  }
  std::string operator()(const step::Decap&) const { return "decap"; }
  std::string operator()(const step::PushVlan& push) const {
    return fmt::format("push VLAN {:#x}", push.tci);
  }
  std::string operator()(const step::PopVlan&) const { return "pop VLAN"; }
  std::string operator()(const step::Nat64& nat) const {
    return nat.to_ipv6 ? "NAT64 to IPv6" : "NAT64 to IPv4";
  }
  std::string operator()(const step::AddCryptoHeaders& add) const {
    return fmt::format("crypto encap in {} bytes", add.headers.bytes.size());
  }
  std::string operator()(const step::RemoveCryptoHeaders&) const { return "crypto decap"; }
  std::string operator()(const step::Encrypt& encrypt) const {
    return encrypt.with->psp ? "encrypt PSP" : "encrypt ESP";
  }
  std::string operator()(const step::DecryptEsp&) const { return "decrypt ESP"; }
  std::string operator()(const step::DecryptPsp&) const { return "decrypt PSP"; }

  const uint64_t* values;
};

}  // namespace

Fate Program::run(const wire::Journey& journey, const uint64_t* values,
                  Clock::time_point now) const {
  for (const Step& step : steps) {
    journey.packet->parse();
    if (journey.story) [[unlikely]]
      journey.tell("  {}", std::visit(Describer{values}, step));
    if (const Fate fate = std::visit(Performer{journey, *journey.packet, values, now}, step))
      return fate;
  }
  return std::nullopt;
}

std::vector<std::string> Program::describe(const uint64_t* values) const {
  std::vector<std::string> lines(steps.size());
  std::ranges::transform(steps, lines.begin(), [values](const Step& step) {
    return std::visit(Describer{values}, step);
  });
  if (mirror) lines.emplace_back("mirror");
  return lines;
}

}  // namespace softdpu::flow
