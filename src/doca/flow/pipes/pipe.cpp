// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/pipes/pipe.hpp"

#include "base/util/text.hpp"
#include "doca/flow/pipes/connections.hpp"
#include "doca/flow/pipes/port.hpp"
#include "doca/flow/rules.hpp"

namespace softdpu::flow {

namespace {

/// The fields under which an ACL files a rule: its prefixes cut to whole bytes, and no ports. Rules
/// come with hundreds of combinations of masks, and a look-up would try each.
std::vector<MaskedField> coarsened(const std::vector<MaskedField>& fields) {
  std::vector<MaskedField> kept;
  for (const auto& [field, mask] : fields) {
    if (field.name.ends_with("_ip")) {
      unsigned length = field.width;
      const auto prefix = [&, width = field.width] { return ones(width) & ~ones(width - length); };
      while ((prefix() & ~mask) != 0) length -= 8;
      if (length > 8) kept.push_back({field, prefix()});
    } else if (!field.name.ends_with("_port")) {
      kept.push_back({field, mask});
    }
  }
  return kept;
}

/// What the entry's key hashes to in `group`, whose masks are within its own.
[[gnu::noinline]] uint32_t hash_in(const Group& group, const Entry& entry) {
  const Layout &own = entry.group.layout, &wider = group.layout;
  Key key{};
  for (size_t index = 0; index < wider.fields().size(); ++index) {
    const auto same =
        std::ranges::find(own.fields(), wider.fields()[index].field, &MaskedField::field);
    wider.put(key.data(), index, own.get(entry.key.data(), same - own.fields().begin()));
  }
  return hash_of(key.data(), wider.size());
}

}  // namespace

Group::Group(Pipe& owner, Layout fields) : pipe(owner), layout(std::move(fields)) {}

Pipe::Pipe(Port& owner, Shape its_shape) : Object(kind), port(owner), shape(std::move(its_shape)) {}

Pipe::~Pipe() = default;

size_t Pipe::size() const { return connections ? connections->connections().size() : installed_; }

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
  if (shape.type == Type::acl) group.coarse = &group_for(coarsened(group.layout.fields()));
  return group;
}

Entry& Pipe::add_entry(handles::Pool& handles, Group& group, const Key& key,
                       Behaviour&& behaviour) {
  Entry& entry = entries_.emplace(handles, group, key, std::move(behaviour));
  group.table.prefetch(entry.hash);
  has_had_entries_ = true;
  for (const Condition& condition : entry.behaviour.program->conditions)
    reads_checks_ |= condition.reads(Header::checks);
  port.count_resources(*entry.behaviour.program, 1);
  return entry;
}

Status Pipe::install(Entry& entry) {
  if (installed_ >= shape.capacity)
    return misuse(rules::flow_entry_goes_in, "{} is full, with {} entries", title(), installed_);
  const Layout& layout = entry.group.layout;
  bool is_taken = false;
  if (!has_priorities()) {
    entry.group.table.find(entry.hash, [&](const Entry& other) {
      return is_taken =
                 std::equal(entry.key.data(), entry.key.data() + layout.size(), other.key.data());
    });
  }
  if (is_taken) return explain_duplicate(entry);
  if (const Group* coarse = entry.group.coarse) {
    constexpr unsigned longest_chain = 16;  // beyond which another look-up is cheaper
    const uint32_t hash = hash_in(*coarse, entry);
    unsigned chain = 0;
    coarse->table.find(hash, [&chain](const Entry&) { return ++chain == longest_chain; });
    entry.is_coarse = chain < longest_chain;
    if (entry.is_coarse) entry.hash = hash;
  }
  Group& group = entry.filed_in();
  const bool was_empty = group.table.empty();
  if (was_empty) searched_.reserve(searched_.size() + 1);
  group.table.insert(entry);
  entry.is_installed = true;
  ++installed_;
  if (was_empty || entry.priority < group.best_priority)
    file_in_search_order(group, entry.priority, was_empty);
  return {};
}

Status Pipe::explain_duplicate(const Entry& entry) const {
  const Layout& layout = entry.group.layout;
  return misuse(rules::flow_entry_goes_in, "{} already has an entry for {}", title(),
                layout.size() == 0 ? "every frame" : layout.text(entry.key.data()));
}

void Pipe::file_in_search_order(Group& group, uint32_t priority, bool is_new) {
  if (is_new) searched_.push_back(&group);
  group.best_priority = priority;
  std::ranges::stable_sort(searched_, {}, &Group::best_priority);
}

void Pipe::uninstall(Entry& entry) {
  if (!entry.is_installed) return;
  entry.is_installed = false;
  Group& group = entry.filed_in();
  group.table.erase(entry);
  if (group.table.empty()) std::erase(searched_, &group);
  --installed_;
}

void Pipe::destroy(Entry& entry) {
  uninstall(entry);
  port.count_resources(*entry.behaviour.program, -1);
  entries_.erase(entry);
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

uint32_t Pipe::pick_slot(const wire::Journey& journey, Spread spread) {
  if (spread == Spread::round_robin) return (journey.story ? turn_ : turn_++) % shape.capacity;
  if (spread == Spread::random) return static_cast<uint32_t>(port.random() % shape.capacity);
  if (spread != Spread::identity || hashed.size() == 0)
    return hashed.hash(*journey.packet) % shape.capacity;
  const auto& [field, mask] = hashed.fields().front();
  return static_cast<uint32_t>(field.get(*journey.packet) & mask) % shape.capacity;
}

}  // namespace softdpu::flow
