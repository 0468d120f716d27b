// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_flow.h>

#include <span>
#include <vector>

#include "doca/flow/api/handles.hpp"
#include "doca/flow/match/field.hpp"
#include "doca/flow/rules.hpp"

/// Which member of the API's structs stands for which field of a frame.
namespace softdpu::flow {

/// What a match, a set of actions and an encapsulation are made of. Any may be null.
struct Parts {
  /// The fields that a program has defined are placed from the start of the whole struct.
  enum Which : uint8_t {
    meta,
    parser_meta,
    outer,
    tunnel,
    inner,
    defined_match,
    defined_actions,
    none
  };

  Parts() = default;
  Parts(const doca_flow_match* match) {
    if (match)
      all = {&match->meta, &match->parser_meta, &match->outer, &match->tun, &match->inner, match};
  }
  Parts(const doca_flow_actions* actions) {
    if (actions)
      all = {
          &actions->meta, &actions->parser_meta, &actions->outer, &actions->tun, nullptr, nullptr,
          actions};
  }
  Parts(const doca_flow_encap_action& encap) : all{nullptr, nullptr, &encap.outer, &encap.tun} {}

  bool exists() const { return all[outer] != nullptr; }
  /// For a struct of our own, which has no room for them.
  Parts without_definitions() && {
    all[defined_match] = all[defined_actions] = nullptr;
    return *this;
  }

  std::array<const void*, none + 1> all{};
};

/// The enums that say which members of the unions count. Programs may store all ones in them.
struct Selectors {
  struct OfLayer {
    uint32_t l3, l4;
  };

  /// Each is taken from the first that has it.
  static Selectors of(const Parts& first, const Parts& second = {});

  OfLayer outer{}, inner{};
  uint32_t tunnel = 0, tunnel_variant = 0;
};

struct Member {
  enum class Level : uint8_t { always, l3, l4, tunnel };

  bool is_selected(const Selectors& selectors) const;
  /// The member's bytes, as a number; 0 if there is no such part.
  Bits raw(const Parts& parts) const;
  Bits value(const Parts& parts) const { return raw(parts) >> shift & ones(field.width); }
  bool is_all_ones(const Parts& parts) const;
  /// This member, with the field that a match on it reads.
  Member for_matching() const;

  Field field;
  Parts::Which part;
  uint16_t offset;
  uint8_t size;
  Level level = Level::always;
  uint16_t selected_by = 0;  // a bit for each value of its level's selector
  uint8_t variants = 0xff;   // likewise, for the type of VXLAN or GRE
  uint8_t shift = 0;
  bool is_host_order = false;
  std::optional<Header> in_either_ip{};  // for what a card matches alike in IPv4 and IPv6
};

/// Ours, and then those of define_members(), which only doca_flow_init() calls.
std::span<const Member> all_members();
void define_members(std::span<const Member> defined);

/// A copy of a program's match, with the fields that it has defined.
class MatchCopy {
 public:
  explicit MatchCopy(const doca_flow_match* match = nullptr);
  /// Null if the original was.
  const doca_flow_match* get() const {
    return words_.empty() ? nullptr : reinterpret_cast<const doca_flow_match*>(words_.data());
  }

 private:
  std::vector<uint64_t> words_;
};

/// The bits that a descriptor names, and the member that has their value.
struct NamedBits {
  Field field;
  Member member;
};
/// A width of 0 is the rest of the field. Throws Failure for a name that we do not know.
NamedBits find_named_bits(const doca_flow_desc_field& named, uint32_t width,
                          Parts::Which defined = Parts::none);
inline Member member_named(const char* name) { return find_named_bits({name, 0}, 0).member; }

/// Reads a C enum, whatever the program has stored in it.
template <class Enum>
uint32_t number_in(const Enum& stored) {
  std::underlying_type_t<Enum> number{};
  std::memcpy(&number, &stored, sizeof number);
  return number;
}

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Rule& rule,
                                                   fmt::format_string<Args...> found,
                                                   Args&&... args) {
  throw Failure(misuse(rule, found, std::forward<Args>(args)...));
}

inline void require_within(const char* name, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least || value > most)
    refuse(rules::flow_value_is_valid, "{} is {}, but must be from {} to {}", name, value, least,
           most);
}

template <class Value>
bool is_left_open(Value value) {
  return value == std::numeric_limits<Value>::max();
}

template <class Value>
Value completed(Value of_pipe, Value of_entry) {
  return is_left_open(of_pipe) ? of_entry : of_pipe;
}

}  // namespace softdpu::flow
