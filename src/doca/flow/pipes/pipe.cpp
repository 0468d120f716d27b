#include "doca/flow/pipes/pipe.hpp"

#include "base/util/text.hpp"
#include "doca/flow/pipes/port.hpp"
#include "doca/flow/rules.hpp"

namespace softdpu::flow {

Group::Group(Pipe& owner, Layout fields) : pipe(owner), layout(std::move(fields)) {}

Pipe::~Pipe() = default;

std::string Pipe::title() const {
  return shape.name.empty() ? name() : "pipe " + printable(shape.name);
}

Group& Pipe::group_for(std::vector<MaskedField> fields) {
  const auto found = std::ranges::find_if(
      groups_, [&](const auto& group) { return group->layout.fields() == fields; });
  if (found != groups_.end()) return **found;
  Group& group = *groups_.emplace_back(std::make_unique<Group>(*this, Layout(std::move(fields))));
  reads_checks_ |= group.layout.reads(Header::checks);
  reads_options_ |= group.layout.reads(Header::geneve_option, wire::geneve_option_count);
  return group;
}

Entry& Pipe::adopt(std::unique_ptr<Entry> entry) {
  entry->index = static_cast<uint32_t>(entries_.size());
  has_had_entries_ = true;
  Entry& adopted = *entries_.emplace_back(std::move(entry));
  port.count_resources(*adopted.behaviour.program, 1);
  return adopted;
}

Status Pipe::install(Entry& entry) {
  if (installed_ >= shape.capacity)
    return misuse(rules::flow_entry_goes_in, "{} is full, with {} entries", title(), installed_);
  Group& group = entry.group;
  bool is_taken = false;
  if (shape.type != Type::control && shape.type != Type::acl)
    group.table.find(entry.key.data(), [&](const Entry&) { return is_taken = true; });
  if (is_taken)
    return misuse(rules::flow_entry_goes_in, "{} already has an entry for {}", title(),
                  group.layout.size() == 0 ? "every frame" : group.layout.text(entry.key.data()));
  group.table.insert(entry);
  entry.is_installed = true;
  ++installed_;
  if (entry.priority < group.best_priority) {
    group.best_priority = entry.priority;
    std::ranges::stable_sort(groups_, {}, &Group::best_priority);
  }
  return {};
}

void Pipe::uninstall(Entry& entry) {
  if (!entry.is_installed) return;
  entry.is_installed = false;
  entry.group.table.erase(entry);
  --installed_;
}

void Pipe::destroy(Entry& entry) {
  uninstall(entry);
  port.count_resources(*entry.behaviour.program, -1);
  entries_.back()->index = entry.index;
  std::swap(entries_[entry.index], entries_.back());
  entries_.pop_back();
}

void Pipe::change(Entry& entry, Behaviour behaviour) {
  port.count_resources(*entry.behaviour.program, -1);
  entry.behaviour = std::move(behaviour);
  port.count_resources(*entry.behaviour.program, 1);
}

void Pipe::prepare(Packet& packet) const {
  packet.parse();
  if (reads_checks_) packet.verify();
  for (unsigned index = 0; reads_options_ && index < geneve_options.size(); ++index) {
    const auto& [option_class, type, words] = geneve_options[index];
    packet.find_geneve_option(Header::geneve_option + index, option_class, type, words);
  }
}

Entry* Pipe::find(const Packet& packet) const {
  const bool has_ties = shape.type == Type::control || shape.type == Type::acl;
  Entry* best = nullptr;
  Key key;
  for (const auto& group : groups_) {
    if (best && best->priority <= group->best_priority) break;
    if (group->table.empty()) continue;
    group->layout.gather(packet, key.data());
    group->table.find(key.data(), [&](Entry& entry) {
      const auto holds = [&packet](const Condition& condition) { return condition.holds(packet); };
      if (!has_ties || ((!best || entry.priority < best->priority) &&
                        std::ranges::all_of(entry.behaviour.program->conditions, holds)))
        best = &entry;
      return !has_ties;
    });
  }
  return best;
}

uint32_t Pipe::pick_slot(const wire::Journey& journey, Spread spread) {
  if (spread == Spread::round_robin) return (journey.story ? turn_ : turn_++) % shape.capacity;
  if (spread == Spread::random) return static_cast<uint32_t>(port.random() % shape.capacity);
  Key key;
  hashed.gather(*journey.packet, key.data());
  const bool is_identity = spread == Spread::identity && hashed.size() != 0;
  return (is_identity ? static_cast<uint32_t>(hashed.get(key.data(), 0)) : hash(key)) %
         shape.capacity;
}

}  // namespace softdpu::flow
