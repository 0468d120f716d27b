/* SPDX-License-Identifier: Apache-2.0 */
/* Graphs: tasks and callbacks that run in the order of their dependencies. */
#ifndef DOCA_GRAPH_H_
#define DOCA_GRAPH_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_graph;
struct doca_graph_instance;
struct doca_graph_node;
struct doca_pe;
struct doca_task;

/** Runs inside doca_pe_progress() when an instance ends, in place of its tasks' callbacks. */
typedef void (*doca_graph_completion_cb_t)(struct doca_graph_instance* instance,
                                           union doca_data instance_user_data,
                                           union doca_data graph_user_data);

/** The work of a user node. An error fails the instance. */
typedef doca_error_t (*doca_graph_user_node_cb_t)(void* cookie);

/** A graph is the shape of the work; it can be changed and destroyed only while stopped. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_create(struct doca_pe* pe, struct doca_graph** graph);
DOCA_EXPERIMENTAL doca_error_t doca_graph_destroy(struct doca_graph* graph);

/** At most `num_instances` instances may exist at once. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_set_conf(struct doca_graph* graph,
                                                   doca_graph_completion_cb_t graph_completion_cb,
                                                   doca_graph_completion_cb_t graph_error_cb,
                                                   uint32_t num_instances);

DOCA_EXPERIMENTAL doca_error_t doca_graph_set_user_data(struct doca_graph* graph,
                                                        union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_graph_get_user_data(const struct doca_graph* graph,
                                                        union doca_data* user_data);

/** A node runs a task of a context on the graph's engine, a callback, or a started graph. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_ctx(struct doca_graph* graph,
                                                               const struct doca_ctx* ctx,
                                                               struct doca_graph_node** node);
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_user(struct doca_graph* graph,
                                                                doca_graph_user_node_cb_t cb,
                                                                struct doca_graph_node** node);
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_graph(struct doca_graph* graph,
                                                                 struct doca_graph* sub_graph,
                                                                 struct doca_graph_node** node);

/** `to` runs only after `from` has succeeded. A cycle is NOT_PERMITTED. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_add_dependency(struct doca_graph* graph,
                                                         struct doca_graph_node* from,
                                                         struct doca_graph_node* to);

/** Needs at least one context node, and every context running. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_start(struct doca_graph* graph);

/** IN_USE while it has instances. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_stop(struct doca_graph* graph);

/** An instance is one run's data. It can be submitted again once it has ended. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_create(
    const struct doca_graph* graph, struct doca_graph_instance** graph_instance);
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_destroy(struct doca_graph_instance* graph_instance);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_data(
    struct doca_graph_instance* graph_instance, union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_get_user_data(
    const struct doca_graph_instance* graph_instance, union doca_data* user_data);

/** Give each node its task, cookie or instance. They remain the program's to free. */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_set_ctx_node_data(struct doca_graph_instance* graph_instance,
                                      struct doca_graph_node* node, struct doca_task* task);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node, void* cookie);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_sub_graph_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node,
    struct doca_graph_instance* sub_graph_instance);

/** Runs the nodes that depend on none. A submitted instance cannot be aborted. */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_submit(struct doca_graph_instance* graph_instance);

SOFTDPU_END_C

#endif
