#include <utility>

#include "cases.hpp"
#include "doca/flow/match/key_table.hpp"

namespace softdpu::bench {

void bare_insert(Run& run) {
  struct Item {
    std::array<uint64_t, 2> key;
    std::array<std::byte, 8> value;
  };
  std::vector<Item> items;
  for (const TableRule& rule : make_rules(Table::exact, run.settings.entries)) {
    const auto [source, destination, source_port, destination_port, protocol] = rule.first;
    items.push_back({{uint64_t{source} << 32 | destination,
                      uint64_t{protocol} << 32 | uint64_t{source_port} << 16 | destination_port}});
    run.fill(items.back().value, items.size() - 1);
  }

  run.measure_parts(items.size(), [&] {
    flow::KeyTable<Item> table(items.front().key.size());
    const auto start = Clock::now();
    for (Item& item : items) table.insert(item);
    const Seconds taken = Clock::now() - start;
    for (size_t index = 0; run.settings.verify && index < items.size(); ++index) {
      const Item* found = nullptr;
      table.find(items[index].key.data(),
                 [&](const Item& item) { return (found = &item) != nullptr; });
      if (!found) fail("a key is missing");
      run.check(found->value, index);
    }
    return taken;
  });
}

}  // namespace softdpu::bench
