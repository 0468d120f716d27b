// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/pattern.hpp"

namespace softdpu::flow {

void Pattern::add_match_term(const Member& member, const Parts& match, const Parts& mask) {
  const Bits value = member.value(match);
  const Bits bits = mask.exists() ? member.value(mask) : value != 0 ? ones(member.field.width) : 0;
  if (bits != 0)
    terms.push_back({member.for_matching(), bits, value, value == 0 || member.is_all_ones(match)});
}

Pattern Pattern::of_match(const doca_flow_match* match, const doca_flow_match* mask,
                          std::span<const Pipe::GeneveOption> options) {
  Pattern pattern;
  pattern.selectors = Selectors::of(match, mask);
  for (const Member& member : all_members()) {
    if (member.is_selected(pattern.selectors)) pattern.add_match_term(member, match, mask);
  }
  if (match && pattern.selectors.tunnel == DOCA_FLOW_TUN_GENEVE)
    pattern.add_geneve_options(*match, mask, options);
  return pattern;
}

void Pattern::add_geneve_options(const doca_flow_match& match, const doca_flow_match* mask,
                                 std::span<const Pipe::GeneveOption> options) {
  const std::span<const doca_flow_geneve_option> words = match.tun.geneve_options;
  for (size_t first = 0; first < words.size() && words[first].data != 0;
       first += 1 + words[first].length) {
    const doca_flow_geneve_option& header = words[first];
    const auto known = std::ranges::find_if(options, [&header](const Pipe::GeneveOption& option) {
      return option.type == header.type &&
             (option.option_class < 0 || option.option_class == __builtin_bswap16(header.class_id));
    });
    if (known == options.end() || header.length != known->words ||
        first + header.length >= words.size())
      refuse(rules::flow_value_is_valid,
             "no call of doca_flow_parser_geneve_opt_create() has named a Geneve option of type {} "
             "and {} words",
             header.type, header.length);
    const Header place = Header::geneve_option + static_cast<unsigned>(known - options.begin());
    const auto member = [&](std::string_view name, size_t byte, uint8_t size) {
      const size_t offset = offsetof(doca_flow_tun, geneve_options) + 4 * first + byte;
      return Member{{name, place, static_cast<uint16_t>(8 * byte), static_cast<uint8_t>(8 * size)},
                    Parts::tunnel,
                    static_cast<uint16_t>(offset),
                    size};
    };
    add_match_term(member("tunnel.geneve_opt.class", 0, 2), &match, mask);
    add_match_term(member("tunnel.geneve_opt.type", 2, 1), &match, mask);
    for (size_t word = 1; word <= header.length; ++word)
      add_match_term(member("tunnel.geneve_opt.data", 4 * word, 4), &match, mask);
  }
}

Pattern Pattern::of_actions(const doca_flow_actions* actions, const doca_flow_actions* mask) {
  Pattern pattern;
  pattern.selectors = Selectors::of(actions, mask);
  for (const Member& member : all_members()) {
    const Bits value = member.value(actions), bits = member.value(mask);
    if (!member.is_selected(pattern.selectors) || (value == 0 && bits == 0)) continue;
    if (member.part == Parts::parser_meta && !member.field.name.ends_with("meter_color"))
      refuse(rules::flow_feature_exists,
             "softdpu has no action that sets {}; if you did not mean to, zero the struct first",
             member.field.name);
    pattern.terms.push_back(
        {member, bits != 0 ? bits : ones(member.field.width), value, member.is_all_ones(actions)});
  }
  if (actions && pattern.selectors.tunnel == DOCA_FLOW_TUN_GENEVE &&
      actions->tun.geneve_options[0].data != 0)
    refuse(rules::flow_feature_exists, "softdpu has no action that sets a Geneve option");
  return pattern;
}

void Pattern::fix(const Parts& parts) {
  for (Term& term : terms) {
    if (std::exchange(term.is_changeable, false)) term.constant = term.member.value(parts);
  }
}

void Pattern::leave_out(const Member& member) {
  std::erase_if(terms, [&member](const Term& term) { return term.member.field == member.field; });
}

std::vector<MaskedField> Pattern::fields() const {
  std::vector<MaskedField> all(terms.size());
  std::ranges::transform(terms, all.begin(), [](const Term& term) {
    return MaskedField{term.member.field, term.mask};
  });
  return all;
}

Status Pattern::check_selectors() const {
  // Any field of a later layer, or anything that the parser says, shows that the program knows.
  const auto tests = [this](Parts::Which part, Member::Level level) {
    return std::ranges::any_of(terms, [&](const Term& term) {
      const std::string_view name = term.member.field.name;
      return term.member.part > part || (term.member.part == part && term.member.level >= level) ||
             name.ends_with("_type") || name.ends_with("next_proto") || name.ends_with("eth.type");
    });
  };
  const char* const lone =
      selectors.outer.l4 != 0 && !tests(Parts::outer, Member::Level::l4)   ? "outer.l4_type_ext"
      : selectors.outer.l3 != 0 && !tests(Parts::outer, Member::Level::l3) ? "outer.l3_type"
      : selectors.tunnel != 0 && !tests(Parts::outer, Member::Level::l4)   ? "tun.type"
                                                                           : nullptr;
  return lone ? misuse(rules::flow_selector_has_field,
                       "the match has {} but none of that header's fields, so any protocol matches",
                       lone)
              : Status{};
}

Status Pattern::check_entry(const Parts& entry, const char* what) const {
  const Selectors own = Selectors::of(entry);
  for (const Member& member : all_members()) {
    if (!(member.is_selected(selectors) || member.is_selected(own)) || member.value(entry) == 0)
      continue;
    const auto term = std::ranges::find_if(terms, [&](const Term& each) {
      return each.member.part == member.part && each.member.offset == member.offset;
    });
    if (term != terms.end() &&
        (term->is_changeable || ((term->constant ^ member.value(entry)) & term->mask) == 0))
      continue;
    return misuse(
        rules::flow_entry_fits_pipe, "the entry's {} has {}={}, which its pipe {}", what,
        member.field.name, member.field.text(member.value(entry)),
        term == terms.end() ? "ignores" : "has fixed at " + member.field.text(term->constant));
  }
  return {};
}

}  // namespace softdpu::flow
