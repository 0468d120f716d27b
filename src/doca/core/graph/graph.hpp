// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_graph.h>

#include <deque>
#include <vector>

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"

namespace softdpu::core {

class Graph;

/// Exactly one of `context`, `callback` and `sub_graph` is set.
struct GraphNode final : Object {
  static constexpr Kind kind{"graph node"};

  GraphNode(const Graph& owner, size_t position) : Object(kind), graph(owner), index(position) {}

  const Graph& graph;
  size_t index;
  Ref<Context> context;
  doca_graph_user_node_cb_t callback = nullptr;
  Ref<Graph> sub_graph;
  std::vector<size_t> dependents;
  size_t dependencies = 0;
};

/// The shape of some work. It cannot change or go while it has instances.
class Graph final : public Object {
 public:
  static constexpr Kind kind{"graph"};
  using Callback = api::Required<doca_graph_completion_cb_t>;

  explicit Graph(ProgressEngine& engine);

  Status configure(Callback on_success, Callback on_error, uint32_t max_instances);
  Status set_user_data(doca_data data);
  doca_data user_data() const { return user_data_; }

  Result<GraphNode*> add_context_node(Context& context);
  Result<GraphNode*> add_user_node(api::Required<doca_graph_user_node_cb_t> callback);
  Result<GraphNode*> add_graph_node(Graph& sub_graph);
  Status add_dependency(GraphNode& from, GraphNode& to);

  Status start();
  Status stop();
  Status prepare_destroy() const { return require_stopped(); }

 private:
  friend class GraphInstance;

  Status require_stopped() const;
  Status require_ready(const GraphNode& node) const;
  GraphNode& add_node() { return nodes_.emplace_back(*this, nodes_.size()); }
  bool leads(size_t from, size_t to) const;
  bool contains(const Graph& graph) const;

  Ref<ProgressEngine> engine_;
  std::deque<GraphNode> nodes_;
  doca_graph_completion_cb_t on_success_ = nullptr;
  doca_graph_completion_cb_t on_error_ = nullptr;
  doca_data user_data_{};
  uint32_t max_instances_ = 0;
  uint32_t instances_ = 0;
  bool started_ = false;
};

}  // namespace softdpu::core
