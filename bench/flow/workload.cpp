// SPDX-License-Identifier: Apache-2.0
#include "flow/workload.hpp"

#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <set>
#include <unordered_set>

namespace softdpu::bench {
namespace {

using Dice = std::mt19937;

uint32_t host_bits(unsigned length) { return static_cast<uint32_t>(0xffffffffULL >> length); }

uint8_t some_protocol(Dice& dice) { return dice() % 4 != 0 ? IPPROTO_TCP : IPPROTO_UDP; }

uint16_t some_service(Dice& dice) {
  constexpr std::array<uint16_t, 12> ports{21,  22,  25,  53,   80,   123,
                                           161, 443, 993, 1521, 3306, 8080};
  return ports[dice() % ports.size()];
}

/// In 1.0.0.0 to 223.255.255.255.
uint32_t some_unicast(Dice& dice) { return (1U << 24) + dice() % (223U << 24); }

std::vector<TableRule> exact_rules(size_t count, Dice& dice) {
  std::vector<TableRule> rules(count);
  for (TableRule& rule : rules) {
    rule.first = rule.last = {some_unicast(dice), some_unicast(dice),
                              static_cast<uint16_t>(32768 + dice() % 32768), some_service(dice),
                              some_protocol(dice)};
  }
  return rules;
}

TableRule any_frame() {
  return {{.protocol = IPPROTO_UDP}, {UINT32_MAX, UINT32_MAX, UINT16_MAX, UINT16_MAX, IPPROTO_UDP}};
}

constexpr unsigned shortest_route = 8;

std::vector<TableRule> routes(size_t count, Dice& dice) {
  // Roughly the Internet's IPv4 table: of 100,000 prefixes, how many are /8, /9 and so on to /24.
  std::discrete_distribution<unsigned> lengths{
      2, 2, 4, 10, 30, 60, 120, 210, 1450, 870, 1450, 2650, 4600, 5400, 11700, 10400, 61042};
  std::vector<TableRule> rules;
  std::unordered_set<uint32_t> taken(count);
  while (rules.size() < count) {
    const unsigned length = shortest_route + lengths(dice);
    TableRule rule = any_frame();
    rule.first.destination = some_unicast(dice) & ~host_bits(length);
    rule.last.destination = rule.first.destination | host_bits(length);
    if (taken.insert(rule.first.destination | length).second) rules.push_back(rule);
  }
  return rules;
}

/// In the manner of ClassBench's ACL sets: addresses cluster in a few sites, so that prefixes nest
/// and rules overlap; most prefixes are long; and most rules name a service and any source port.
std::vector<TableRule> access_rules(size_t count, Dice& dice) {
  std::array<uint32_t, 16> sites{};
  std::ranges::generate(sites, [&] { return some_unicast(dice) & 0xffff0000; });
  constexpr std::array<unsigned, 10> lengths{0, 8, 16, 20, 22, 23, 24, 28, 30, 32};
  std::discrete_distribution<size_t> of_source{4, 2, 6, 4, 4, 8, 16, 6, 5, 45},
      of_destination{1, 1, 3, 2, 4, 2, 15, 8, 4, 60};
  const auto choose_prefix = [&](unsigned length, uint32_t& first, uint32_t& last) {
    const uint32_t site = sites[dice() % sites.size()];
    first = (site | (dice() & 0x3fff)) & ~host_bits(length);
    last = first | host_bits(length);
  };
  const auto choose_ports = [&](unsigned any, unsigned one, uint16_t& first, uint16_t& last) {
    const unsigned percentile = dice() % 100;
    if (percentile < any) return;
    if (percentile < any + one) {
      first = last = some_service(dice);
    } else if (dice() % 2 == 0) {
      first = 1024;
    } else {
      first = 1024 + dice() % 30000;
      last = first + 1 + dice() % 1000;
    }
  };

  std::vector<TableRule> rules;
  for (std::set<TableRule> taken; rules.size() < count;) {
    TableRule rule = any_frame();
    auto& [first, last] = rule;
    choose_prefix(lengths[of_source(dice)], first.source, last.source);
    choose_prefix(lengths[of_destination(dice)], first.destination, last.destination);
    choose_ports(90, 3, first.source_port, last.source_port);
    choose_ports(30, 55, first.destination_port, last.destination_port);
    first.protocol = last.protocol = some_protocol(dice);
    if (taken.insert(rule).second) rules.push_back(rule);
  }
  // The narrow ones come first, or the wide ones would hide them.
  std::ranges::stable_sort(rules, std::greater(), [](const TableRule& rule) {
    return std::popcount(rule.source_mask()) + std::popcount(rule.destination_mask());
  });
  return rules;
}

FiveTuple some_tuple_in(const TableRule& rule, Dice& dice) {
  const auto between = [&]<class Number>(Number first, Number last) {
    return std::uniform_int_distribution<Number>(first, last)(dice);
  };
  const auto& [first, last] = rule;
  return {between(first.source, last.source), between(first.destination, last.destination),
          between(first.source_port, last.source_port),
          between(first.destination_port, last.destination_port), first.protocol};
}

bool matches(const TableRule& rule, const FiveTuple& tuple) {
  const auto holds = [&](auto field) {
    return rule.first.*field <= tuple.*field && tuple.*field <= rule.last.*field;
  };
  return (tuple.destination & rule.destination_mask()) == rule.first.destination &&
         holds(&FiveTuple::source) && holds(&FiveTuple::source_port) &&
         holds(&FiveTuple::destination_port) && holds(&FiveTuple::protocol);
}

void find_longest_prefixes(std::vector<Lookup>& lookups, const std::vector<TableRule>& rules) {
  const auto destination = [](const Lookup& lookup) { return lookup.tuple.destination; };
  std::ranges::sort(lookups, {}, destination);
  for (size_t index = 0; index < rules.size(); ++index) {
    const TableRule& rule = rules[index];
    for (auto inside = std::ranges::lower_bound(lookups, rule.first.destination, {}, destination);
         inside != lookups.end() && destination(*inside) <= rule.last.destination; ++inside) {
      if (rule.destination_mask() > rules[inside->result - result_of(0)].destination_mask())
        inside->result = result_of(index);
    }
  }
}

}  // namespace

std::vector<TableRule> make_rules(Table table, size_t count) {
  Dice dice(1);
  return table == Table::exact || table == Table::ct ? exact_rules(count, dice)
         : table == Table::lpm                       ? routes(count, dice)
         : table == Table::acl                       ? access_rules(count, dice)
                                                     : std::vector{any_frame()};
}

std::vector<Lookup> make_lookups(Table table, const std::vector<TableRule>& rules) {
  Dice dice(2);
  const size_t for_each_rule = table == Table::none ? 1024 : table == Table::acl ? 5 : 1;
  std::vector<Lookup> lookups(rules.size() * for_each_rule);
  for (size_t index = 0; index < lookups.size(); ++index) {
    const size_t rule = index / for_each_rule;
    lookups[index] = {some_tuple_in(rules[rule], dice), result_of(rule)};
  }
  if (table == Table::lpm) find_longest_prefixes(lookups, rules);
  if (table == Table::acl) {
    for (Lookup& lookup : lookups) {
      const auto takes = [&](const TableRule& rule) { return matches(rule, lookup.tuple); };
      lookup.result = result_of(std::ranges::find_if(rules, takes) - rules.begin());
    }
  }
  std::ranges::shuffle(lookups, dice);
  return lookups;
}

}  // namespace softdpu::bench
