/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Graphs: tasks and callbacks that run in the order of their dependencies.
 */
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

/**
 * Creates an empty, stopped graph whose tasks and callbacks will run on `pe`. The graph describes
 * the work, and an instance holds the data of one run.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_create(struct doca_pe* pe, struct doca_graph** graph);

/** Destroys a graph and its nodes. Returns DOCA_ERROR_BAD_STATE if the graph is started. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_destroy(struct doca_graph* graph);

/**
 * Sets the callbacks for an instance that succeeds and for one that fails, and lets `num_instances`
 * instances exist at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE if the graph
 * is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_set_conf(struct doca_graph* graph,
                                                   doca_graph_completion_cb_t graph_completion_cb,
                                                   doca_graph_completion_cb_t graph_error_cb,
                                                   uint32_t num_instances);

/**
 * Sets the value that the graph's callbacks receive as `graph_user_data`. Returns
 * DOCA_ERROR_BAD_STATE if the graph is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_set_user_data(struct doca_graph* graph,
                                                        union doca_data user_data);

/** Gets the graph's user data, which is 0 until it is set. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_get_user_data(const struct doca_graph* graph,
                                                        union doca_data* user_data);

/**
 * Adds a node that submits a task of `ctx`. The graph owns the node. By the time the graph starts,
 * the context must be running on the graph's progress engine. Returns DOCA_ERROR_BAD_STATE if the
 * graph is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_ctx(struct doca_graph* graph,
                                                               const struct doca_ctx* ctx,
                                                               struct doca_graph_node** node);

/**
 * Adds a node that calls `cb` with the instance's cookie for that node. The graph owns the node.
 * Returns DOCA_ERROR_BAD_STATE if the graph is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_user(struct doca_graph* graph,
                                                                doca_graph_user_node_cb_t cb,
                                                                struct doca_graph_node** node);

/**
 * Adds a node that runs an instance of `sub_graph`, which must be on the graph's progress engine.
 * `graph` owns the node. Returns DOCA_ERROR_BAD_STATE unless `graph` is stopped and `sub_graph` is
 * started, and DOCA_ERROR_NOT_PERMITTED if `graph` would contain itself.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_graph(struct doca_graph* graph,
                                                                 struct doca_graph* sub_graph,
                                                                 struct doca_graph_node** node);

/**
 * Makes the node `to` run only after the node `from` has succeeded. Returns
 * DOCA_ERROR_NOT_PERMITTED if that would make a cycle, DOCA_ERROR_INVALID_VALUE if either node
 * belongs to another graph, and DOCA_ERROR_BAD_STATE if the graph is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_add_dependency(struct doca_graph* graph,
                                                         struct doca_graph_node* from,
                                                         struct doca_graph_node* to);

/**
 * Starts the graph, which fixes its nodes and lets the program create instances. It needs
 * doca_graph_set_conf(), at least one context node, and every context and sub-graph started on the
 * graph's progress engine. Returns DOCA_ERROR_BAD_STATE if any of those is missing, or the graph is
 * already started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_start(struct doca_graph* graph);

/**
 * Stops the graph, so that it can be changed or destroyed. Returns DOCA_ERROR_IN_USE until all its
 * instances are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_stop(struct doca_graph* graph);

/**
 * Creates an instance, which holds the tasks and cookies for one run of the graph at a time.
 * Returns DOCA_ERROR_BAD_STATE unless the graph is started, and DOCA_ERROR_NO_MEMORY if the graph
 * has as many instances as doca_graph_set_conf() allowed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_create(
    const struct doca_graph* graph, struct doca_graph_instance** graph_instance);

/**
 * Destroys an instance, but not its tasks or sub-graph instances. The instance's own callback may
 * call this. Returns DOCA_ERROR_IN_USE while the instance is submitted, or is the sub-graph
 * instance of another.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_destroy(struct doca_graph_instance* graph_instance);

/**
 * Sets the value that the graph's callbacks receive as `instance_user_data`. Returns
 * DOCA_ERROR_IN_USE while the instance is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_data(
    struct doca_graph_instance* graph_instance, union doca_data user_data);

/** Gets the instance's user data, which is 0 until it is set. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_get_user_data(
    const struct doca_graph_instance* graph_instance, union doca_data* user_data);

/**
 * Sets the task that the context node `node` submits in this instance. The program still owns the
 * task, and frees it. Returns DOCA_ERROR_NOT_PERMITTED unless `node` is a node of the instance's
 * graph for the task's context, and DOCA_ERROR_BAD_STATE while the instance is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_set_ctx_node_data(struct doca_graph_instance* graph_instance,
                                      struct doca_graph_node* node, struct doca_task* task);

/**
 * Sets the argument that the callback of `node` receives in this instance, which is NULL until it
 * is set. Returns DOCA_ERROR_NOT_PERMITTED unless `node` is a user node of the instance's graph,
 * and DOCA_ERROR_BAD_STATE while the instance is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node, void* cookie);

/**
 * Sets the instance that the sub-graph node `node` runs. The program still owns
 * `sub_graph_instance`, and destroys it after `graph_instance`.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED unless `node` is in the instance's graph, and
 * `sub_graph_instance` is an instance of the node's sub-graph that is neither submitted nor used by
 * another node. Returns DOCA_ERROR_BAD_STATE while `graph_instance` is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_sub_graph_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node,
    struct doca_graph_instance* sub_graph_instance);

/**
 * Starts a run with the nodes that depend on no other. The run cannot be aborted, and ends with one
 * of the graph's callbacks in doca_pe_progress(); its tasks' own callbacks do not run. The instance
 * may then be submitted again.
 *
 * Returns DOCA_ERROR_IN_USE if the instance is submitted or is the sub-graph instance of another,
 * and DOCA_ERROR_INVALID_VALUE if a node lacks its task or sub-graph instance. If a node fails
 * inside this call while no task is in flight, the call returns that error and no callback runs.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_submit(struct doca_graph_instance* graph_instance);

SOFTDPU_END_C

#endif
