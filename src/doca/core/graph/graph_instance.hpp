// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/graph/graph.hpp"

namespace softdpu::core {

/// One run of a graph. After a node fails no other starts; the run ends when none is in flight.
/// As a graph has a context node, a run that has begun always ends in a progress call.
class GraphInstance final : public Object {
 public:
  static constexpr Kind kind{"graph instance"};

  static Result<std::unique_ptr<GraphInstance>> create(Graph& graph);

  explicit GraphInstance(Graph& graph);
  ~GraphInstance() override { --graph_.instances_; }

  const Graph& graph() const { return graph_; }

  Status set_user_data(doca_data data);
  doca_data user_data() const { return user_data_; }
  Status set_task(const GraphNode& node, Task& task);
  Status set_cookie(const GraphNode& node, void* cookie);
  Status set_instance(const GraphNode& node, GraphInstance& inner);

  Status submit();
  Status prepare_destroy() const { return require_unused(); }

 private:
  /// A node's part in this instance.
  struct Step final : TaskObserver {
    void task_ended(Task& ended) override { instance->step_ended(index, ended.status()); }

    GraphInstance* instance = nullptr;
    size_t index = 0;
    Ref<Task> task;
    void* cookie = nullptr;
    Ref<GraphInstance> inner;
    size_t waiting_for = 0;
  };

  Status require_unused() const;
  Status require_settable(const GraphNode& node, bool fits) const;
  Status require_data() const;

  /// After a failure nothing is in flight, and nobody hears of this run.
  Status begin();
  void run_ready_steps();
  Status run_step(size_t index);
  void release_dependents(size_t index);
  void step_ended(size_t index, doca_error_t status);

  Graph& graph_;
  std::vector<Step> steps_;
  std::vector<size_t> ready_;  // a queue, with room for every step
  size_t next_ready_ = 0;
  size_t in_flight_ = 0;
  Status failure_;
  bool submitted_ = false;
  doca_data user_data_{};
  Ref<GraphInstance> parent_;
  size_t index_in_parent_ = 0;
};

}  // namespace softdpu::core
