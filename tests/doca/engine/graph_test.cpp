// SPDX-License-Identifier: Apache-2.0
#include <doca_graph.h>

#include "event_context.hpp"

namespace softdpu::test {
namespace {

struct Graph : WithEventContext {
  Graph() { subject.start(); }
  ~Graph() override {
    for (doca_graph_instance* instance : instances)
      EXPECT_OK(doca_graph_instance_destroy(instance));
    for (doca_graph* each : graphs) {
      EXPECT_OK(doca_graph_stop(each));
      EXPECT_OK(doca_graph_destroy(each));
    }
    for (doca_task* task : tasks) doca_task_free(task);
  }

  template <char outcome>
  static void ended(doca_graph_instance*, doca_data instance, doca_data test) {
    static_cast<Graph*>(test.ptr)->trace += outcome + std::to_string(instance.u64);
  }

  /// A user node's work: notes the event's value, and fails if that is 13.
  static doca_error_t note_value(void* test) {
    auto& self = *static_cast<Graph*>(test);
    const uint64_t value = value_of(self.subject.get());
    self.trace += "(" + std::to_string(value) + ")";
    return value == 13 ? DOCA_ERROR_UNEXPECTED : DOCA_SUCCESS;
  }

  doca_graph* new_graph() {
    doca_graph* made = nullptr;
    EXPECT_OK(doca_graph_create(engine.get(), &made));
    EXPECT_OK(doca_graph_set_conf(made, ended<'+'>, ended<'-'>, 2));
    EXPECT_OK(doca_graph_set_user_data(made, {.ptr = this}));
    return graphs.emplace_back(made);
  }
  doca_graph_node* context_node(doca_graph* in) const {
    doca_graph_node* node = nullptr;
    EXPECT_OK(doca_graph_node_create_from_ctx(in, context, &node));
    return node;
  }
  static doca_graph_node* user_node(doca_graph* in) {
    doca_graph_node* node = nullptr;
    EXPECT_OK(doca_graph_node_create_from_user(in, note_value, &node));
    return node;
  }
  doca_graph_instance* new_instance(doca_graph* of, uint64_t tag) {
    doca_graph_instance* instance = nullptr;
    EXPECT_OK(doca_graph_instance_create(of, &instance));
    EXPECT_OK(doca_graph_instance_set_user_data(instance, {.u64 = tag}));
    return instances.emplace_back(instance);
  }
  void bind(doca_graph_instance* instance, doca_graph_node* node, doca_task* task) {
    EXPECT_OK(doca_graph_instance_set_ctx_node_data(instance, node, tasks.emplace_back(task)));
  }

  std::string trace;
  std::vector<doca_graph*> graphs;
  std::vector<doca_graph_instance*> instances;
  std::vector<doca_task*> tasks;
  doca_graph* graph = new_graph();
};

TEST_F(Graph, ANodeRunsAfterAllItsDependenciesAndAnInstanceRunsAgain) {
  doca_graph_node *last = user_node(graph), *set = context_node(graph), *wait = context_node(graph);
  EXPECT_OK(doca_graph_add_dependency(graph, set, last));
  EXPECT_OK(doca_graph_add_dependency(graph, wait, last));
  EXPECT_OK(doca_graph_start(graph));
  doca_graph_instance* instance = new_instance(graph, 7);
  bind(instance, set, subject.new_set(1));
  bind(instance, wait, subject.new_wait(2));
  EXPECT_OK(doca_graph_instance_set_user_node_data(instance, last, this));

  for (const char* expected : {"(2)+7", "(2)+7(2)+7"}) {
    EXPECT_OK(doca_graph_instance_submit(instance));
    EXPECT_EQ(engine.drain(), 1);
    EXPECT_REFUSED(doca_graph_instance_submit(instance), DOCA_ERROR_IN_USE,
                   "graph.instance-in-use");
    EXPECT_REFUSED(doca_graph_instance_destroy(instance), DOCA_ERROR_IN_USE,
                   "graph.instance-in-use");
    EXPECT_REFUSED(doca_graph_instance_set_user_node_data(instance, last, nullptr),
                   DOCA_ERROR_BAD_STATE, "graph.instance-submitted");
    doca_task_free(tasks.back());
    EXPECT_EQ(take_broken_rule(), "task.submitted");
    EXPECT_OK(doca_sync_event_update_set(subject.get(), 2));
    EXPECT_EQ(engine.drain(), 1);
    EXPECT_EQ(trace, expected);
  }
  EXPECT_TRUE(subject.log.endings.empty());

  doca_data data{};
  EXPECT_OK(doca_graph_instance_get_user_data(instance, &data));
  EXPECT_EQ(data.u64, 7);
  EXPECT_OK(doca_graph_get_user_data(graph, &data));
  EXPECT_EQ(data.ptr, this);
}

TEST_F(Graph, AFailedNodeSkipsTheRestAndEndsInTheErrorCallback) {
  doca_graph_node *first = context_node(graph), *check = user_node(graph),
                  *then = context_node(graph);
  EXPECT_OK(doca_graph_add_dependency(graph, first, check));
  EXPECT_OK(doca_graph_add_dependency(graph, check, then));
  EXPECT_OK(doca_graph_start(graph));
  doca_graph_instance* instance = new_instance(graph, 1);
  bind(instance, first, subject.new_set(13));
  EXPECT_REFUSED(doca_graph_instance_submit(instance), DOCA_ERROR_INVALID_VALUE,
                 "graph.node-without-data");
  bind(instance, then, subject.new_set(14));
  EXPECT_OK(doca_graph_instance_set_user_node_data(instance, check, this));

  EXPECT_OK(doca_graph_instance_submit(instance));
  engine.drain();
  EXPECT_EQ(trace, "(13)-1");
  EXPECT_EQ(value_of(subject.get()), 13);

  bind(instance, first, subject.new_wait(0, 0, 0x1));
  EXPECT_REFUSED(doca_graph_instance_submit(instance), DOCA_ERROR_INVALID_VALUE,
                 "sync-event.bad-mask");
  EXPECT_EQ(engine.drain(), 0);
}

TEST_F(Graph, ASubGraphRunsAsOneNodeWithNoCallbackOfItsOwn) {
  doca_graph* inner = new_graph();
  doca_graph_node* inner_set = context_node(inner);
  doca_graph_node* nested = nullptr;
  EXPECT_REFUSED(doca_graph_node_create_from_graph(graph, inner, &nested), DOCA_ERROR_BAD_STATE,
                 "graph.not-started");
  EXPECT_REFUSED(doca_graph_node_create_from_graph(graph, graph, &nested), DOCA_ERROR_NOT_PERMITTED,
                 "graph.cycle");
  EXPECT_OK(doca_graph_start(inner));
  EXPECT_OK(doca_graph_node_create_from_graph(graph, inner, &nested));
  doca_graph_node *first = context_node(graph), *last = user_node(graph);
  EXPECT_OK(doca_graph_add_dependency(graph, first, nested));
  EXPECT_OK(doca_graph_add_dependency(graph, nested, last));
  EXPECT_OK(doca_graph_start(graph));

  doca_graph_instance *outer = new_instance(graph, 1), *part = new_instance(inner, 2);
  bind(outer, first, subject.new_set(3));
  bind(part, inner_set, subject.new_set(4));
  EXPECT_OK(doca_graph_instance_set_user_node_data(outer, last, this));
  EXPECT_REFUSED(doca_graph_instance_set_sub_graph_node_data(outer, last, part),
                 DOCA_ERROR_NOT_PERMITTED, "graph.wrong-node-data");
  EXPECT_REFUSED(doca_graph_instance_set_ctx_node_data(outer, inner_set, tasks[0]),
                 DOCA_ERROR_NOT_PERMITTED, "graph.wrong-node-data");
  EXPECT_OK(doca_graph_instance_set_sub_graph_node_data(outer, nested, part));
  EXPECT_REFUSED(doca_graph_instance_destroy(part), DOCA_ERROR_IN_USE, "graph.instance-in-use");

  EXPECT_OK(doca_graph_instance_submit(outer));
  EXPECT_EQ(engine.drain(), 2);
  EXPECT_EQ(trace, "(4)+1");
}

TEST_F(Graph, ItsShapeIsCheckedAndFixedAtStart) {
  doca_graph_instance* instance = nullptr;
  doca_graph_node *a = user_node(graph), *b = user_node(graph);
  EXPECT_REFUSED(doca_graph_start(graph), DOCA_ERROR_BAD_STATE, "graph.incomplete");
  EXPECT_REFUSED(doca_graph_instance_create(graph, &instance), DOCA_ERROR_BAD_STATE,
                 "graph.not-started");
  doca_graph_node* c = context_node(graph);
  EXPECT_OK(doca_graph_add_dependency(graph, a, b));
  EXPECT_OK(doca_graph_add_dependency(graph, b, c));
  EXPECT_REFUSED(doca_graph_add_dependency(graph, c, a), DOCA_ERROR_NOT_PERMITTED, "graph.cycle");
  EXPECT_REFUSED(doca_graph_add_dependency(graph, a, user_node(new_graph())),
                 DOCA_ERROR_INVALID_VALUE, "graph.foreign-node");

  EXPECT_OK(doca_ctx_stop(context));
  EXPECT_REFUSED(doca_graph_start(graph), DOCA_ERROR_BAD_STATE, "graph.incomplete");
  subject.start();
  EXPECT_OK(doca_graph_start(graph));
  EXPECT_REFUSED(doca_graph_add_dependency(graph, a, c), DOCA_ERROR_BAD_STATE, "graph.started");
  EXPECT_REFUSED(doca_graph_destroy(graph), DOCA_ERROR_BAD_STATE, "graph.started");

  new_instance(graph, 1);
  new_instance(graph, 2);
  EXPECT_EQ(doca_graph_instance_create(graph, &instance), DOCA_ERROR_NO_MEMORY);
  EXPECT_REFUSED(doca_graph_stop(graph), DOCA_ERROR_IN_USE, "graph.instances-remain");
}

}  // namespace
}  // namespace softdpu::test
