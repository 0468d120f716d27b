// SPDX-License-Identifier: Apache-2.0
#include "base/api/node.hpp"

#include "base/api/rules.hpp"
#include "base/os/environment.hpp"
#include "base/util/parse.hpp"

namespace softdpu {
namespace {

/// 0 outside a job, as in mpirun itself.
uint64_t rank_in_job() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const auto rank = parse_number(environment_variable(name))) return *rank;
  }
  return 0;
}

/// The number after `sign`, if `text` goes on with that.
std::optional<uint64_t> take_operand(std::string_view& text, char sign, uint64_t otherwise) {
  if (!text.starts_with(sign)) return otherwise;
  text.remove_prefix(1);
  return take_number(text);
}

/// "rank/2+1": two ranks on each node, from node 1 on.
struct Spread {
  uint64_t ranks_each, first;
};

std::optional<Spread> parse_spread(std::string_view text) {
  constexpr std::string_view rank = "rank";
  if (!text.starts_with(rank)) return std::nullopt;
  text.remove_prefix(rank.size());
  const Spread spread{take_operand(text, '/', 1).value_or(0),
                      take_operand(text, '+', 0).value_or(node_count)};
  return text.empty() && spread.ranks_each != 0 && spread.first < node_count ? std::optional(spread)
                                                                             : std::nullopt;
}

}  // namespace

std::optional<NodeNumber> parse_node(std::string_view text) {
  const std::optional<uint64_t> number = parse_number(text);
  if (!number || *number >= node_count) return std::nullopt;
  return static_cast<NodeNumber>(*number);
}

bool is_node_setting(std::string_view text) { return parse_node(text) || parse_spread(text); }

NodeNumber node_from_environment() {
  const std::string_view value = environment_variable("SOFTDPU_NODE");
  if (value.empty()) return {};
  if (const auto node = parse_node(value)) return *node;

  const std::optional<Spread> spread = parse_spread(value);
  if (!spread)
    throw Failure(misuse(rules::setting_is_valid, "SOFTDPU_NODE is '{}', but must be {}", value,
                         node_setting_forms));
  const uint64_t steps = rank_in_job() / spread->ranks_each;
  if (steps < node_count - spread->first) return static_cast<NodeNumber>(spread->first + steps);
  throw Failure(misuse(rules::setting_is_valid,
                       "SOFTDPU_NODE is '{}', which puts rank {} beyond node 255", value,
                       rank_in_job()));
}

}  // namespace softdpu
