/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: where a frame has the headers of doca_flow_custom_header.h. */
#ifndef DOCA_FLOW_CUSTOM_HEADER_GRAPH_H_
#define DOCA_FLOW_CUSTOM_HEADER_GRAPH_H_

#include <doca_flow_custom_header.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_flow_custom_header_graph;
struct doca_flow_custom_header_graph_arc;

/** FLEX is a custom header. */
enum doca_flow_custom_header_graph_node {
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_MAC = 5,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IP = 10,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV4 = 11,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV6 = 12,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_GRE = 15,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_UDP = 20,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_MPLS = 25,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_TCP = 30,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_VXLAN_GPE = 35,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_GENEVE = 40,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPSEC_ESP = 45,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_PSP = 50,
  DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_FLEX = 55,
};

/** Makes a graph with no arcs. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_create(struct doca_flow_custom_header_graph** graph);
/** IN_USE while it is bound, or has arcs. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_destroy(struct doca_flow_custom_header_graph* graph);
/** The device's Flow port parses the graph as it is now. Call this before that port starts. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_bind(
    struct doca_flow_custom_header_graph* graph, struct doca_dev* dev);
/** Takes the graph from all its devices. Ports that have started go on parsing it. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_unbind(struct doca_flow_custom_header_graph* graph);
/** Makes an arc, which needs both its ends before the graph is bound. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_create(
    struct doca_flow_custom_header_graph* graph, struct doca_flow_custom_header_graph_arc** arc);
/** Takes the arc out of its graph. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_arc_destroy(struct doca_flow_custom_header_graph_arc* arc);
/** The arc leaves a header whose type, protocol or destination port is `value`, in host order. The
 * node is MAC, IP, IPV4, IPV6, UDP or TCP, and `header` is ignored. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_set_src(
    struct doca_flow_custom_header_graph_arc* arc, enum doca_flow_custom_header_graph_node node,
    uint32_t value, struct doca_flow_custom_header* header);
/** The arc leads to `header`. The node must be FLEX. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_set_dst(
    struct doca_flow_custom_header_graph_arc* arc, enum doca_flow_custom_header_graph_node node,
    struct doca_flow_custom_header* header);

SOFTDPU_END_C

#endif
