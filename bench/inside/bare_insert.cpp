// SPDX-License-Identifier: Apache-2.0
#include <utility>

#include "cases.hpp"
#include "doca/flow/match/key_table.hpp"

namespace softdpu::bench {

void bare_insert(Run& run) {
  struct Item {
    std::array<uint64_t, 2> key;
    std::array<std::byte, 8> value;
    uint32_t hash;
  };
  const auto find = [](const flow::KeyTable<Item>& table, const Item& wanted) {
    const Item* found = nullptr;
    table.find(wanted.hash, [&](const Item& item) {
      return item.key == wanted.key && (found = &item) != nullptr;
    });
    return found;
  };
  std::vector<Item> items;
  for (const TableRule& rule : make_rules(Table::exact, run.settings.entries)) {
    const auto [source, destination, source_port, destination_port, protocol] = rule.first;
    items.push_back({{uint64_t{source} << 32 | destination,
                      uint64_t{protocol} << 32 | uint64_t{source_port} << 16 | destination_port}});
    run.fill(items.back().value, items.size() - 1);
  }

  run.measure_parts(items.size(), [&] {
    flow::KeyTable<Item> table;
    const auto start = Clock::now();
    for (Item& item : items) {
      item.hash = flow::hash_of(item.key.data(), item.key.size());
      if (!find(table, item)) table.insert(item);
    }
    const Seconds taken = Clock::now() - start;
    for (size_t index = 0; run.settings.verify && index < items.size(); ++index) {
      const Item* const found = find(table, items[index]);
      if (!found) fail("a key is missing");
      run.check(found->value, index);
    }
    return taken;
  });
}

}  // namespace softdpu::bench
