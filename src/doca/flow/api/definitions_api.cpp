// SPDX-License-Identifier: Apache-2.0
#include <doca_flow_definitions.h>

#include "base/util/text.hpp"
#include "doca/flow/api/settings.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

struct Definitions final : Object {
  static constexpr Kind kind{"Flow definitions"};

  Definitions() : Object(kind) {}

  void add(std::string_view name, uint32_t offset, uint32_t size) {
    constexpr std::string_view of_match = "match.packet.", of_actions = "actions.packet.";
    const bool is_match = name.starts_with(of_match);
    if (!is_match && !name.starts_with(of_actions))
      refuse(rules::flow_value_is_valid, "the name '{}' starts with neither {} nor {}",
             printable(name), of_match, of_actions);
    const std::string rest(name.substr((is_match ? of_match : of_actions).size()));
    const Field field = find_named_bits({rest.c_str(), 0}, 0).field;
    if (field.header == Header::time || (!is_match && field.header > Header::meta))
      refuse(rules::flow_feature_exists, "softdpu has no {} on {}", is_match ? "match" : "action",
             field.name);
    require_within("the offset", offset,
                   is_match ? sizeof(doca_flow_match) : sizeof(doca_flow_actions), 4096);
    require_within("the length", size, (field.width + 7U) / 8, sizeof(Bits));
    const Member member{field, is_match ? Parts::defined_match : Parts::defined_actions,
                        static_cast<uint16_t>(offset), static_cast<uint8_t>(size)};
    for (const Member& other : members) {
      if (other.part == member.part &&
          (other.field == field ||
           (other.offset < offset + size && offset < uint32_t{other.offset} + other.size)))
        refuse(rules::flow_value_is_valid, "{} has the name or some of the bytes of {}", field.name,
               other.field.name);
    }
    members.push_back(member);
  }

  std::vector<Member> members;
};

}  // namespace

doca_error_t doca_flow_definitions_cfg_create(doca_flow_definitions_cfg** defs_cfg) {
  return api::get(__func__, defs_cfg, Config<NoSettings>::create);
}

doca_error_t doca_flow_definitions_cfg_destroy(doca_flow_definitions_cfg* defs_cfg) {
  return api::destroy<Config<NoSettings>>(__func__, defs_cfg);
}

doca_error_t doca_flow_definitions_create(const doca_flow_definitions_cfg* defs_cfg,
                                          doca_flow_definitions** defs) {
  return api::get(
      __func__, defs, [](const Config<NoSettings>&) { return std::make_unique<Definitions>(); },
      defs_cfg);
}

void doca_flow_definitions_destroy(doca_flow_definitions* defs) {
  api::destroy<Definitions>(__func__, defs);
}

doca_error_t doca_flow_definitions_add_field(doca_flow_definitions* defs,
                                             const char* field_opcode_str, uint32_t field_offset,
                                             uint32_t field_length) {
  return api::call(__func__, &Definitions::add, defs, field_opcode_str, field_offset, field_length);
}

doca_error_t doca_flow_cfg_set_definitions(doca_flow_cfg* cfg, const doca_flow_definitions* defs) {
  const auto copy = [](Config<LibrarySettings>& config, const Definitions& definitions) {
    config.defined_members = definitions.members;
  };
  return api::call(__func__, copy, cfg, defs);
}
