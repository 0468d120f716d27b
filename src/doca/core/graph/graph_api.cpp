// SPDX-License-Identifier: Apache-2.0
#include <doca_graph.h>

#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/graph/graph_instance.hpp"

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_graph_create(doca_pe* pe, doca_graph** graph) {
  return api::get(
      __func__, graph, [](ProgressEngine& engine) { return std::make_unique<Graph>(engine); }, pe);
}

doca_error_t doca_graph_destroy(doca_graph* graph) { return api::destroy<Graph>(__func__, graph); }

doca_error_t doca_graph_set_conf(doca_graph* graph, doca_graph_completion_cb_t graph_completion_cb,
                                 doca_graph_completion_cb_t graph_error_cb,
                                 uint32_t num_instances) {
  return api::call(__func__, &Graph::configure, graph, graph_completion_cb, graph_error_cb,
                   num_instances);
}

doca_error_t doca_graph_set_user_data(doca_graph* graph, doca_data user_data) {
  return api::call(__func__, &Graph::set_user_data, graph, user_data);
}

doca_error_t doca_graph_get_user_data(const doca_graph* graph, doca_data* user_data) {
  return api::get(__func__, user_data, &Graph::user_data, graph);
}

doca_error_t doca_graph_node_create_from_ctx(doca_graph* graph, const doca_ctx* ctx,
                                             doca_graph_node** node) {
  return api::get(__func__, node, &Graph::add_context_node, graph, ctx);
}

doca_error_t doca_graph_node_create_from_user(doca_graph* graph, doca_graph_user_node_cb_t cb,
                                              doca_graph_node** node) {
  return api::get(__func__, node, &Graph::add_user_node, graph, cb);
}

doca_error_t doca_graph_node_create_from_graph(doca_graph* graph, doca_graph* sub_graph,
                                               doca_graph_node** node) {
  return api::get(__func__, node, &Graph::add_graph_node, graph, sub_graph);
}

doca_error_t doca_graph_add_dependency(doca_graph* graph, doca_graph_node* from,
                                       doca_graph_node* to) {
  return api::call(__func__, &Graph::add_dependency, graph, from, to);
}

doca_error_t doca_graph_start(doca_graph* graph) {
  return api::call(__func__, &Graph::start, graph);
}

doca_error_t doca_graph_stop(doca_graph* graph) { return api::call(__func__, &Graph::stop, graph); }

doca_error_t doca_graph_instance_create(const doca_graph* graph,
                                        doca_graph_instance** graph_instance) {
  return api::get(__func__, graph_instance, &GraphInstance::create, graph);
}

doca_error_t doca_graph_instance_destroy(doca_graph_instance* graph_instance) {
  return api::destroy<GraphInstance>(__func__, graph_instance);
}

doca_error_t doca_graph_instance_set_user_data(doca_graph_instance* graph_instance,
                                               doca_data user_data) {
  return api::call(__func__, &GraphInstance::set_user_data, graph_instance, user_data);
}

doca_error_t doca_graph_instance_get_user_data(const doca_graph_instance* graph_instance,
                                               doca_data* user_data) {
  return api::get(__func__, user_data, &GraphInstance::user_data, graph_instance);
}

doca_error_t doca_graph_instance_set_ctx_node_data(doca_graph_instance* graph_instance,
                                                   doca_graph_node* node, doca_task* task) {
  return api::call(__func__, &GraphInstance::set_task, graph_instance, node, task);
}

doca_error_t doca_graph_instance_set_user_node_data(doca_graph_instance* graph_instance,
                                                    doca_graph_node* node, void* cookie) {
  return api::call(__func__, &GraphInstance::set_cookie, graph_instance, node, cookie);
}

doca_error_t doca_graph_instance_set_sub_graph_node_data(doca_graph_instance* graph_instance,
                                                         doca_graph_node* node,
                                                         doca_graph_instance* sub_graph_instance) {
  return api::call(__func__, &GraphInstance::set_instance, graph_instance, node,
                   sub_graph_instance);
}

doca_error_t doca_graph_instance_submit(doca_graph_instance* graph_instance) {
  return api::call(__func__, &GraphInstance::submit, graph_instance);
}
