// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule graph_is_stopped{
    "graph.started", DOCA_ERROR_BAD_STATE,
    "do this before doca_graph_start(), or stop the graph first"};
inline constexpr Rule graph_is_started{"graph.not-started", DOCA_ERROR_BAD_STATE,
                                       "call doca_graph_start() first"};
inline constexpr Rule graph_is_complete{
    "graph.incomplete", DOCA_ERROR_BAD_STATE,
    "call doca_graph_set_conf(), add a context node, and start every context and sub-graph on the "
    "graph's engine"};
inline constexpr Rule graph_has_no_cycle{"graph.cycle", DOCA_ERROR_NOT_PERMITTED,
                                         "no node or graph may depend on itself"};
inline constexpr Rule graph_owns_nodes{"graph.foreign-node", DOCA_ERROR_INVALID_VALUE,
                                       "join only nodes that were created in this graph"};
inline constexpr Rule graph_has_no_instances{"graph.instances-remain", DOCA_ERROR_IN_USE,
                                             "destroy a graph's instances before stopping it"};
inline constexpr Rule graph_instance_is_unused{
    "graph.instance-in-use", DOCA_ERROR_IN_USE,
    "wait for the instance's callback, and destroy a parent before its sub-graph instances"};
inline constexpr Rule graph_data_set_before_submit{
    "graph.instance-submitted", DOCA_ERROR_BAD_STATE,
    "set a node's data before submitting the instance, or after its callback"};
inline constexpr Rule graph_data_fits_node{
    "graph.wrong-node-data", DOCA_ERROR_NOT_PERMITTED,
    "give a node of the instance's graph a task of its context, a cookie, or an unused instance of "
    "its sub-graph"};
inline constexpr Rule graph_nodes_have_data{
    "graph.node-without-data", DOCA_ERROR_INVALID_VALUE,
    "give every context node a task and every sub-graph node an instance"};

}  // namespace softdpu::rules
