// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/members.hpp"
#include "doca/flow/pipes/pipe.hpp"

namespace softdpu::flow {

/// The fields that a match or a set of actions names, and which of them are left to each entry.
class Pattern {
 public:
  struct Term {
    bool is_address() const { return member.field.name.ends_with("_ip"); }

    Member member;
    Bits mask, constant;
    bool is_changeable;
  };

  /// A pipe's match. With a mask, zero too is left to the entry.
  static Pattern of_match(const doca_flow_match* match, const doca_flow_match* mask,
                          std::span<const Pipe::GeneveOption> options);
  /// With a mask, zero is written.
  static Pattern of_actions(const doca_flow_actions* actions, const doca_flow_actions* mask);

  /// Makes every value constant, as `parts` has it.
  void fix(const Parts& parts);
  void leave_out(const Member& member);

  std::vector<MaskedField> fields() const;

  /// Warnings.
  Status check_selectors() const;
  Status check_entry(const Parts& entry, const char* what) const;

  std::vector<Term> terms;
  Selectors selectors;

 private:
  void add_geneve_options(const doca_flow_match& match, const doca_flow_match* mask,
                          std::span<const Pipe::GeneveOption> options);
  void add_match_term(const Member& member, const Parts& match, const Parts& mask);
};

}  // namespace softdpu::flow
