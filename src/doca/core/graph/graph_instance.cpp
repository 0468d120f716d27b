// SPDX-License-Identifier: Apache-2.0
#include "doca/core/graph/graph_instance.hpp"

#include "doca/core/graph/graph_rules.hpp"

namespace softdpu::core {

Result<std::unique_ptr<GraphInstance>> GraphInstance::create(Graph& graph) {
  if (!graph.started_) return misuse(rules::graph_is_started, "{} is not started", graph.name());
  if (graph.instances_ == graph.max_instances_) return DOCA_ERROR_NO_MEMORY;
  return std::make_unique<GraphInstance>(graph);
}

GraphInstance::GraphInstance(Graph& graph)
    : Object(kind), graph_(graph), steps_(graph.nodes_.size()) {
  for (size_t index = 0; index < steps_.size(); ++index) {
    steps_[index].instance = this;
    steps_[index].index = index;
  }
  ready_.reserve(steps_.size());
  ++graph_.instances_;
}

Status GraphInstance::require_unused() const {
  if (submitted_) return misuse(rules::graph_instance_is_unused, "{} is submitted", name());
  if (const GraphInstance* parent = parent_.get()) {
    return misuse(rules::graph_instance_is_unused, "{} is part of {}", name(), parent->name());
  }
  return {};
}

Status GraphInstance::set_user_data(doca_data data) {
  if (submitted_) return require_unused();
  user_data_ = data;
  return {};
}

Status GraphInstance::require_settable(const GraphNode& node, bool fits) const {
  if (submitted_) return misuse(rules::graph_data_set_before_submit, "{} is submitted", name());
  if (&node.graph != &graph_) {
    return misuse(rules::graph_data_fits_node, "{} is not in {}", node.name(), graph_.name());
  }
  return fits ? Status{}
              : misuse(rules::graph_data_fits_node,
                       "{} is of another kind, or for another context or graph", node.name());
}

Status GraphInstance::set_task(const GraphNode& node, Task& task) {
  SOFTDPU_TRY(require_settable(node, node.context.get() == &task.context()));
  steps_[node.index].task = task;
  return {};
}

Status GraphInstance::set_cookie(const GraphNode& node, void* cookie) {
  SOFTDPU_TRY(require_settable(node, node.callback != nullptr));
  steps_[node.index].cookie = cookie;
  return {};
}

Status GraphInstance::set_instance(const GraphNode& node, GraphInstance& inner) {
  const GraphInstance* parent = inner.parent_.get();
  const bool available = !parent || (parent == this && inner.index_in_parent_ == node.index);
  const bool fits = node.sub_graph.get() == &inner.graph_ && !inner.submitted_ && available;
  SOFTDPU_TRY(require_settable(node, fits));
  Step& step = steps_[node.index];
  if (GraphInstance* replaced = step.inner.get()) replaced->parent_ = {};
  step.inner = inner;
  inner.parent_ = *this;
  inner.index_in_parent_ = node.index;
  return {};
}

Status GraphInstance::require_data() const {
  for (const GraphNode& node : graph_.nodes_) {
    const Step& step = steps_[node.index];
    if (const GraphInstance* inner = step.inner.get()) {
      SOFTDPU_TRY(inner->require_data());
    } else if (!node.callback && !step.task.get()) {
      return misuse(rules::graph_nodes_have_data, "{} has nothing for {}", name(), node.name());
    }
  }
  return {};
}

Status GraphInstance::submit() {
  SOFTDPU_TRY(require_unused());
  SOFTDPU_TRY(require_data());
  return begin();
}

Status GraphInstance::begin() {
  submitted_ = true;
  failure_ = {};
  ready_.clear();
  next_ready_ = 0;
  for (const GraphNode& node : graph_.nodes_) {
    steps_[node.index].waiting_for = node.dependencies;
    if (node.dependencies == 0) ready_.push_back(node.index);
  }
  run_ready_steps();
  if (in_flight_ != 0) return {};
  submitted_ = false;
  return failure_;
}

void GraphInstance::run_ready_steps() {
  while (failure_.ok() && next_ready_ < ready_.size()) failure_ = run_step(ready_[next_ready_++]);
}

Status GraphInstance::run_step(size_t index) {
  Step& step = steps_[index];
  if (const doca_graph_user_node_cb_t callback = graph_.nodes_[index].callback) {
    SOFTDPU_TRY(Status(callback(step.cookie)));
    release_dependents(index);
    return {};
  }
  if (GraphInstance* inner = step.inner.get()) {
    SOFTDPU_TRY(inner->begin());
  } else if (Task* task = step.task.get()) {
    SOFTDPU_TRY(task->submit(DOCA_TASK_SUBMIT_FLAG_FLUSH, &step));
  } else {
    return handles::explain(step.task.handle(), Task::kind);
  }
  ++in_flight_;
  return {};
}

void GraphInstance::release_dependents(size_t index) {
  for (const size_t dependent : graph_.nodes_[index].dependents) {
    if (--steps_[dependent].waiting_for == 0) ready_.push_back(dependent);
  }
}

void GraphInstance::step_ended(size_t index, doca_error_t status) {
  --in_flight_;
  if (failure_.ok()) failure_ = status;
  release_dependents(index);
  run_ready_steps();
  if (in_flight_ != 0) return;

  submitted_ = false;
  const doca_error_t outcome = failure_.ok() ? DOCA_SUCCESS : report(name().c_str(), failure_);
  if (GraphInstance* parent = parent_.get()) return parent->step_ended(index_in_parent_, outcome);
  const auto callback = outcome == DOCA_SUCCESS ? graph_.on_success_ : graph_.on_error_;
  callback(handle_as<doca_graph_instance*>(), user_data_, graph_.user_data_);  // may destroy us
}

}  // namespace softdpu::core
