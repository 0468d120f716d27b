// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/ordered_lists.hpp"

#include "doca/flow/api/crypto_steps.hpp"

namespace softdpu::flow {

std::vector<ListElement> read_list(const doca_flow_ordered_list& list) {
  if (list.size > 64 || (list.size != 0 && !list.elements))
    refuse(rules::flow_value_is_valid, "list {} must have an array of at most 64 elements",
           list.idx);
  std::vector<ListElement> elements;
  for (const doca_flow_ordered_list_element& element : std::span(list.elements, list.size)) {
    if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS) {
      elements.emplace_back(
          ActionTemplate(element.actions, element.actions_mask, element.action_descs));
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR && element.monitor) {
      elements.emplace_back(*element.monitor);
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_NAT64 && element.nat64) {
      elements.emplace_back(*element.nat64);
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO && element.crypto) {
      check_crypto(*element.crypto);
      elements.emplace_back(*element.crypto);
    } else {
      refuse(rules::flow_value_is_valid, "element {} of list {} is NULL, or of no known type",
             elements.size(), list.idx);
    }
  }
  return elements;
}

void add_list(Program& program, Port& port, std::span<const ListElement> pipe,
              const doca_flow_ordered_list& entry) {
  for (size_t index = 0; index < pipe.size(); ++index) {
    const doca_flow_ordered_list_element* const given =
        index < entry.size && entry.elements ? &entry.elements[index] : nullptr;
    const auto is_given = [given](doca_flow_ordered_list_element_type type) {
      return given && given->type == type;
    };
    if (const auto* actions = std::get_if<ActionTemplate>(&pipe[index])) {
      actions->add_steps(
          program, port,
          is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS) ? given->actions : nullptr, false);
    } else if (const auto* monitor = std::get_if<doca_flow_monitor>(&pipe[index])) {
      add_monitor(program, port, *monitor,
                  is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR) ? given->monitor : nullptr,
                  true);
    } else if (const auto* crypto = std::get_if<doca_flow_crypto>(&pipe[index])) {
      const doca_flow_crypto values =
          is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO) && given->crypto ? *given->crypto
                                                                           : doca_flow_crypto{};
      add_decryption(program, port, *crypto, values);
      add_encryption(program, port, *crypto, values);
    } else {
      add_nat64(program, std::get<doca_flow_nat64_action>(pipe[index]));
    }
  }
}

}  // namespace softdpu::flow
