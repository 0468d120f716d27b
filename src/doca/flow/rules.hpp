// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule flow_is_initialised{"flow.initialised", DOCA_ERROR_BAD_STATE,
                                          "call doca_flow_init() once, before any port starts"};
inline constexpr Rule flow_value_is_valid{
    "flow.value", DOCA_ERROR_INVALID_VALUE,
    "see docs/libraries/flow.md for what each setting, pipe and entry may have"};
inline constexpr Rule flow_feature_exists{
    "flow.not-modelled", DOCA_ERROR_NOT_SUPPORTED,
    "docs/libraries/flow.md lists the matches, actions and pipes that softdpu has"};
inline constexpr Rule flow_port_is_new{
    "flow.port-started", DOCA_ERROR_ALREADY_EXIST,
    "start each device and representor once, under a port id of its own"};
inline constexpr Rule flow_ports_are_paired{
    "flow.unpaired", DOCA_SUCCESS,
    "a card forwards between two vnf ports only after doca_flow_port_pair(), which is called once "
    "for each direction"};
inline constexpr Rule flow_pipe_has_entry{
    "flow.empty-pipe", DOCA_SUCCESS,
    "a pipe matches nothing until it has an entry, even if all its fields are constant"};
inline constexpr Rule flow_entries_are_processed{
    "flow.unprocessed", DOCA_SUCCESS,
    "call doca_flow_entries_process() on each queue that adds entries; only that tells whether "
    "they went in"};
inline constexpr Rule flow_port_has_root{
    "flow.no-root", DOCA_SUCCESS,
    "frames start at the pipe that doca_flow_pipe_cfg_set_is_root() marked"};
inline constexpr Rule flow_selector_has_field{
    "flow.selector", DOCA_SUCCESS,
    "l3_type, l4_type_ext and tun.type only say which fields count; test for a protocol with "
    "parser_meta, or a field"};
inline constexpr Rule flow_entry_fits_pipe{
    "flow.ignored-field", DOCA_SUCCESS,
    "an entry gives only the fields that are all ones in its pipe"};
inline constexpr Rule flow_pipes_end{
    "flow.loop", DOCA_SUCCESS,
    "the forwards and misses of these pipes lead back to them; `softdpu flow trace` shows the way"};
inline constexpr Rule flow_resources_suffice{
    "flow.resources", DOCA_SUCCESS,
    "a card has only the counters and meters that the configuration asked for"};
inline constexpr Rule flow_entry_goes_in{"flow.entry-failed", DOCA_SUCCESS,
                                         "a pipe takes each key once, and no more entries than its "
                                         "size; check the status in the entry callback"};

}  // namespace softdpu::rules
