// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// The rules and the traffic that Flow and its peers are given. They are the same in each run.
namespace softdpu::bench {

enum class Table {
  none,   // one rule, which passes every frame unchanged
  exact,  // 5-tuples; each rule sets the source address, and counts
  ct,     // those 5-tuples as connections, each with its reply; they count, and change nothing
  lpm,    // prefixes of the destination; each sets the last 4 bytes of the destination MAC
  acl,    // prefixes and port ranges, of which the first match wins; each sets the same
};

/// Its numbers are in host order.
struct FiveTuple {
  auto operator<=>(const FiveTuple&) const = default;

  uint32_t source = 0, destination = 0;
  uint16_t source_port = 0, destination_port = 0;
  uint8_t protocol = 0;
};

/// Matches what lies between `first` and `last` in each field. An address range is a prefix.
struct TableRule {
  auto operator<=>(const TableRule&) const = default;

  uint32_t source_mask() const { return ~(first.source ^ last.source); }
  uint32_t destination_mask() const { return ~(first.destination ^ last.destination); }

  FiveTuple first, last;
};

/// What the rule with that index writes. The peers' tables hold 24 bits, and keep 0 for a miss.
constexpr uint32_t result_of(size_t rule) { return static_cast<uint32_t>(rule) + 1; }

std::vector<TableRule> make_rules(Table table, size_t count);

/// A frame's fields, and the result of the rule that must take it.
struct Lookup {
  FiveTuple tuple;
  uint32_t result;
};

/// In a shuffled order, and spread evenly over the rules. Each exact rule has one.
std::vector<Lookup> make_lookups(Table table, const std::vector<TableRule>& rules);

}  // namespace softdpu::bench
