// SPDX-License-Identifier: Apache-2.0
#include "doca/core/graph/graph.hpp"

#include "base/check/object_list.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/graph/graph_instance.hpp"
#include "doca/core/graph/graph_rules.hpp"

namespace softdpu::core {

Graph::Graph(ProgressEngine& engine) : Object(kind), engine_(engine) {}

Status Graph::require_stopped() const {
  return started_ ? misuse(rules::graph_is_stopped, "{} is started", name()) : Status{};
}

Status Graph::configure(Callback on_success, Callback on_error, uint32_t max_instances) {
  SOFTDPU_TRY(require_stopped());
  on_success_ = on_success;
  on_error_ = on_error;
  max_instances_ = max_instances;
  return {};
}

Status Graph::set_user_data(doca_data data) {
  SOFTDPU_TRY(require_stopped());
  user_data_ = data;
  return {};
}

Result<GraphNode*> Graph::add_context_node(Context& context) {
  SOFTDPU_TRY(require_stopped());
  add_node().context = context;
  return &nodes_.back();
}

Result<GraphNode*> Graph::add_user_node(api::Required<doca_graph_user_node_cb_t> callback) {
  SOFTDPU_TRY(require_stopped());
  add_node().callback = callback;
  return &nodes_.back();
}

Result<GraphNode*> Graph::add_graph_node(Graph& sub_graph) {
  SOFTDPU_TRY(require_stopped());
  if (sub_graph.contains(*this)) {
    return misuse(rules::graph_has_no_cycle, "{} would contain itself", name());
  }
  if (!sub_graph.started_) {
    return misuse(rules::graph_is_started, "the sub-graph, {}, is not started", sub_graph.name());
  }
  add_node().sub_graph = sub_graph;
  return &nodes_.back();
}

bool Graph::contains(const Graph& graph) const {
  if (this == &graph) return true;
  for (const GraphNode& node : nodes_) {
    if (const Graph* inner = node.sub_graph.get(); inner && inner->contains(graph)) return true;
  }
  return false;
}

bool Graph::leads(size_t from, size_t to) const {
  std::vector<bool> seen(nodes_.size());
  for (std::vector<size_t> ahead{from}; !ahead.empty();) {
    const size_t at = ahead.back();
    ahead.pop_back();
    if (at == to) return true;
    if (seen[at]) continue;
    seen[at] = true;
    ahead.insert(ahead.end(), nodes_[at].dependents.begin(), nodes_[at].dependents.end());
  }
  return false;
}

Status Graph::add_dependency(GraphNode& from, GraphNode& to) {
  SOFTDPU_TRY(require_stopped());
  for (const GraphNode* node : {&from, &to}) {
    if (&node->graph == this) continue;
    return misuse(rules::graph_owns_nodes, "{} is in {}", node->name(), node->graph.name());
  }
  if (leads(to.index, from.index)) {
    return misuse(rules::graph_has_no_cycle, "{} would wait for itself", from.name());
  }
  from.dependents.push_back(to.index);
  ++to.dependencies;
  return {};
}

Status Graph::require_ready(const GraphNode& node) const {
  const auto unready = [&](const char* what) {
    return misuse(rules::graph_is_complete, "the {} of {} is not started on the graph's engine",
                  what, node.name());
  };
  if (node.context.was_set()) {
    const Context* context = node.context.get();
    if (!context || !context->running() || Ref(context->engine()) != engine_) {
      return unready("context");
    }
  } else if (node.sub_graph.was_set()) {
    const Graph* inner = node.sub_graph.get();
    if (!inner || !inner->started_ || inner->engine_ != engine_) return unready("sub-graph");
  }
  return {};
}

Status Graph::start() {
  SOFTDPU_TRY(require_stopped());
  if (!on_success_) return misuse(rules::graph_is_complete, "{} has no callbacks", name());
  bool has_context = false;
  for (const GraphNode& node : nodes_) {
    SOFTDPU_TRY(require_ready(node));
    has_context |= node.context.was_set();
  }
  if (!has_context) return misuse(rules::graph_is_complete, "{} has no context node", name());
  started_ = true;
  return {};
}

Status Graph::stop() {
  if (instances_ != 0) {
    ObjectList instances;
    instances.add_owned<GraphInstance>([&](const auto& found) { return &found.graph() == this; });
    return instances.explain(
        misuse(rules::graph_has_no_instances, "{} has {} instances", name(), instances_));
  }
  started_ = false;
  return {};
}

}  // namespace softdpu::core
