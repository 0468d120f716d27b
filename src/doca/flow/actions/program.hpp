// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <variant>

#include "doca/flow/actions/crypto_headers.hpp"
#include "doca/flow/actions/meter.hpp"
#include "doca/flow/match/layout.hpp"
#include "wire/port.hpp"

namespace softdpu::flow {

class PspReceiver;
class PspSender;
class SecurityAssociation;
struct Mirror;

struct Tally {
  void count(const wire::Journey& journey) {
    if (journey.story) return;
    ++frames;
    bytes += journey.packet->size();
  }

  uint64_t frames = 0, bytes = 0;
};

/// What steps can share, and the program can change under them. Its type decides which part is
/// used.
struct Resource {
  Tally tally;
  Meter meter;
  wire::Rss rss;
  NewHeaders headers;
  std::shared_ptr<SecurityAssociation> esp;
  std::shared_ptr<PspSender> psp;
  std::shared_ptr<const Mirror> mirror;
  bool is_configured = false;
};

namespace step {

/// With no values of its own, it takes the entry's.
struct Set {
  Layout layout;
  std::vector<uint64_t> values;
};
struct Copy {
  Field from, to;
};
struct Add {
  Field to;
  std::optional<Field> from;
  uint64_t constant;
};
struct Count {
  std::shared_ptr<Resource> counter;
};
struct Mark {
  std::shared_ptr<Resource> meter;
  bool drops_red;
  std::optional<wire::Color> given;
};
struct Encap {
  std::shared_ptr<Resource> with;
};
struct Decap {
  std::shared_ptr<Resource> with;
};
struct PushVlan {
  uint16_t type, tci;
};
struct PopVlan {};
struct Nat64 {
  bool to_ipv6;
};
struct AddCryptoHeaders {
  CryptoHeaders headers;
};
struct RemoveCryptoHeaders {
  CryptoHeaders headers;
};
/// With ESP or PSP, whichever the resource has.
struct Encrypt {
  std::shared_ptr<Resource> with;
  bool numbers_frames;
};
struct DecryptEsp {
  std::shared_ptr<Resource> with;
  bool checks_replay;
};
struct DecryptPsp {
  std::shared_ptr<PspReceiver> with;
};

}  // namespace step

using Step =
    std::variant<step::Set, step::Copy, step::Add, step::Count, step::Mark, step::Encap,
                 step::Decap, step::PushVlan, step::PopVlan, step::Nat64, step::AddCryptoHeaders,
                 step::RemoveCryptoHeaders, step::Encrypt, step::DecryptEsp, step::DecryptPsp>;

/// What an entry does to a frame. Entries that differ only in the values of one Set share one.
struct Program {
  /// `values` are the entry's.
  Fate run(const wire::Journey& journey, const uint64_t* values, Clock::time_point now) const;
  std::vector<std::string> describe(const uint64_t* values) const;

  std::vector<Condition> conditions;  // for the entry to match
  std::vector<Step> steps;
  std::shared_ptr<Resource> mirror;  // which copies the frame after the steps
  uint32_t aging_seconds = 0;
  bool has_own_tally = false;  // the entry's, which counts before the steps
  uint8_t unshared_counters = 0, unshared_meters = 0;
};

}  // namespace softdpu::flow
