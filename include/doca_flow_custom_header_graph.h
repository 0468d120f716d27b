/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: the parse graph, whose arcs say where a frame has the headers of
 * doca_flow_custom_header.h.
 */
#ifndef DOCA_FLOW_CUSTOM_HEADER_GRAPH_H_
#define DOCA_FLOW_CUSTOM_HEADER_GRAPH_H_

#include <doca_flow_custom_header.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_flow_custom_header_graph;
struct doca_flow_custom_header_graph_arc;

/** The header at one end of an arc. DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_FLEX is a custom header. */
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

/**
 * Creates a parse graph with no arcs. The caller frees it with
 * doca_flow_custom_header_graph_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_create(struct doca_flow_custom_header_graph** graph);

/** Destroys a parse graph. Returns DOCA_ERROR_IN_USE while it is bound or has arcs. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_destroy(struct doca_flow_custom_header_graph* graph);

/**
 * Binds a copy of the graph, with its headers and samplers as they are now, to `dev`. The device's
 * Flow port parses those headers once it starts.
 *
 * Returns DOCA_ERROR_BAD_STATE if that port has already started, DOCA_ERROR_ALREADY_EXIST if the
 * device has a graph, and DOCA_ERROR_INVALID_VALUE if an arc lacks its source or destination.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_bind(
    struct doca_flow_custom_header_graph* graph, struct doca_dev* dev);

/** Unbinds the graph from all its devices. Ports that have started go on parsing its headers. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_unbind(struct doca_flow_custom_header_graph* graph);

/**
 * Adds an arc to the graph. Set its source and destination before the graph is bound. The caller
 * frees it with doca_flow_custom_header_graph_arc_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_create(
    struct doca_flow_custom_header_graph* graph, struct doca_flow_custom_header_graph_arc** arc);

/** Removes an arc from its graph, and destroys the arc. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_custom_header_graph_arc_destroy(struct doca_flow_custom_header_graph_arc* arc);

/**
 * Makes the arc start at the header `node`, in frames where that header's EtherType, IP protocol or
 * destination port is `value`, in host byte order. `header` is ignored.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED unless `node` is the MAC, IP, IPv4, IPv6, UDP or TCP node.
 * Returns DOCA_ERROR_INVALID_VALUE if `value` is above 65,535.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_set_src(
    struct doca_flow_custom_header_graph_arc* arc, enum doca_flow_custom_header_graph_node node,
    uint32_t value, struct doca_flow_custom_header* header);

/**
 * Makes the arc lead to the custom header `header`, which must exist until the graph is bound.
 * Returns DOCA_ERROR_NOT_SUPPORTED unless `node` is DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_FLEX.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_custom_header_graph_arc_set_dst(
    struct doca_flow_custom_header_graph_arc* arc, enum doca_flow_custom_header_graph_node node,
    struct doca_flow_custom_header* header);

SOFTDPU_END_C

#endif
