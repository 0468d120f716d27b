// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/key_maker.hpp"
#include "doca/flow/pipes/port.hpp"

/// What a pipe says of its entries' actions, and how an entry's own values complete that. All of it
/// needs the hub's lock where it takes a Port, and throws Failure.
namespace softdpu::flow {

class ActionTemplate {
 public:
  /// Copies them. Any may be null.
  explicit ActionTemplate(const doca_flow_actions* actions = nullptr,
                          const doca_flow_actions* mask = nullptr,
                          const doca_flow_action_descs* descriptors = nullptr);

  /// Leaves these bits of the metadata to the entries too, in the words that it does not yet set.
  void also_set(const doca_flow_meta& mask);

  /// Whether entries can differ in more than the values that they set.
  bool varies() const;
  /// With `shares`, the values are left for values_of().
  void add_steps(Program& program, Port& port, const doca_flow_actions* entry, bool shares) const;
  Words<2> values_of(const Parts& entry) const { return {values_.make(entry), layout_.size()}; }
  Status check_entry(const doca_flow_actions* entry) const;

 private:
  void add_descriptor(const doca_flow_action_desc& descriptor, const doca_flow_actions* actions);
  void lay_out();

  doca_flow_actions actions_{};
  Pattern pattern_;
  Layout layout_;
  KeyMaker values_;
  std::vector<Step> described_;
};

void add_nat64(Program& program, const doca_flow_nat64_action& nat);

/// Whether any number in it is left to the entries.
bool varies(const doca_flow_monitor& monitor);
/// In an ordered list, a counter is a step like any other.
void add_monitor(Program& program, Port& port, const doca_flow_monitor& pipe,
                 const doca_flow_monitor* entry, bool is_in_list);

}  // namespace softdpu::flow
