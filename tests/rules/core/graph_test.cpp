// SPDX-License-Identifier: Apache-2.0
// The rules of graphs and their instances.

#include <doca_graph.h>
#include "doca/engine/event_context.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

doca_error_t stop_and_destroy_graph(doca_graph* graph) {
  EXPECT_OK(doca_graph_stop(graph));
  return doca_graph_destroy(graph);
}
using OwnedGraph = Held<doca_graph, stop_and_destroy_graph>;

/// A graph with one context node. It is not started.
struct WithGraph : WithEventContext {
  WithGraph() { subject.start(); }

  OwnedGraph new_graph() {
    const auto on_end = [](doca_graph_instance*, doca_data, doca_data test) {
      ++static_cast<WithGraph*>(test.ptr)->runs_ended;
    };
    OwnedGraph made;
    EXPECT_OK(doca_graph_create(engine.get(), Into(made)));
    EXPECT_OK(doca_graph_set_conf(made.get(), on_end, on_end, 1));
    EXPECT_OK(doca_graph_set_user_data(made.get(), {.ptr = this}));
    return made;
  }
  doca_graph_node* new_node(const OwnedGraph& in) const {
    doca_graph_node* made = nullptr;
    EXPECT_OK(doca_graph_node_create_from_ctx(in.get(), context, &made));
    return made;
  }

  int runs_ended = 0;
  OwnedGraph graph = new_graph();
  doca_graph_node* node = new_node(graph);
  Held<doca_graph_instance, doca_graph_instance_destroy> instance;
};

RULE_CASE_F(WithGraph, AddingANodeAfterStart, "graph.started") {
  if (faulty) doca_graph_start(graph.get());
  FAILS_IF_FAULTY(doca_graph_node_create_from_ctx(graph.get(), context, &node));
}

RULE_CASE_F(WithGraph, CreatingAnInstanceBeforeStart, "graph.not-started") {
  if (!faulty) doca_graph_start(graph.get());
  FAILS_IF_FAULTY(doca_graph_instance_create(graph.get(), Into(instance)));
}

RULE_CASE_F(WithGraph, StartingAGraphWhoseContextIsIdle, "graph.incomplete") {
  if (faulty) engine.stop(context);
  FAILS_IF_FAULTY(doca_graph_start(graph.get()));
}

RULE_CASE_F(WithGraph, MakingTwoNodesWaitForEachOther, "graph.cycle") {
  doca_graph_node *second = new_node(graph), *third = new_node(graph);
  ASSERT_OK(doca_graph_add_dependency(graph.get(), node, second));
  FAILS_IF_FAULTY(doca_graph_add_dependency(graph.get(), second, faulty ? node : third));
}

RULE_CASE_F(WithGraph, JoiningNodesOfTwoGraphs, "graph.foreign-node") {
  const OwnedGraph other = new_graph();
  FAILS_IF_FAULTY(doca_graph_add_dependency(graph.get(), node, new_node(faulty ? other : graph)));
}

/// The graph is started and has an instance, whose node has not been given `task` yet.
struct WithInstance : WithGraph {
  WithInstance() {
    EXPECT_OK(doca_graph_start(graph.get()));
    EXPECT_OK(doca_graph_instance_create(graph.get(), Into(instance)));
  }
  ~WithInstance() override {
    instance.reset();
    doca_task_free(task);
  }

  doca_error_t give_task() const {
    return doca_graph_instance_set_ctx_node_data(instance.get(), node, task);
  }
  void await_callback() const {
    EXPECT_TRUE(engine.run_until([&] { return runs_ended != 0; }));
  }

  doca_task* task = subject.new_set(1);
};

RULE_CASE_F(WithInstance, StoppingAGraphBeforeDestroyingItsInstance, "graph.instances-remain") {
  if (!faulty) instance.reset();
  FAILS_IF_FAULTY(doca_graph_stop(graph.get()));
}

RULE_CASE_F(WithInstance, DestroyingAnInstanceBeforeItsCallback, "graph.instance-in-use") {
  ASSERT_OK(give_task());
  ASSERT_OK(doca_graph_instance_submit(instance.get()));
  if (faulty) FAILS_IF_FAULTY(doca_graph_instance_destroy(instance.get()));
  await_callback();
  instance.reset();
}

RULE_CASE_F(WithInstance, SettingNodeDataBeforeTheCallback, "graph.instance-submitted") {
  ASSERT_OK(give_task());
  ASSERT_OK(doca_graph_instance_submit(instance.get()));
  if (!faulty) await_callback();
  FAILS_IF_FAULTY(give_task());
  await_callback();
}

RULE_CASE_F(WithInstance, GivingAContextNodeItsTaskAsACookie, "graph.wrong-node-data") {
  FAILS_IF_FAULTY(faulty ? doca_graph_instance_set_user_node_data(instance.get(), node, task)
                         : doca_graph_instance_set_ctx_node_data(instance.get(), node, task));
}

RULE_CASE_F(WithInstance, SubmittingAnInstanceWithoutItsTask, "graph.node-without-data") {
  if (!faulty) give_task();
  FAILS_IF_FAULTY(doca_graph_instance_submit(instance.get()));
  if (!faulty) await_callback();
}

}  // namespace
}  // namespace softdpu::test
