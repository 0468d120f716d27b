// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch_msgq.h>
#include <doca_dpa_dev.h>
#include <gmock/gmock.h>

#include "kernels.h"
#include "support/doca_comch.hpp"
#include "support/doca_dpa.hpp"
#include "support/other_threads.hpp"
#include "support/pattern.hpp"

extern "C" {
extern doca_dpa_app* comch_test_app;
doca_dpa_func_t post_receives, read_message, first_byte_of, free_messages, arm_messages, is_empty,
    send_immediate, copy_and_send, read_result, counting_thread, reflecting_thread, holding_thread,
    circling_thread, send_burst, reaping_thread;
}

namespace softdpu::test {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

inline constexpr uint32_t reported = DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH;
inline constexpr uint32_t unreported = reported | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;

inline uint64_t as_address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

using MsgQ = Held<doca_comch_msgq, doca_comch_msgq_destroy>;
using ConsumerCompletion =
    Held<doca_comch_consumer_completion, doca_comch_consumer_completion_destroy>;
using OwnedConsumer = Held<doca_comch_consumer, doca_comch_consumer_destroy>;
using OwnedProducer = Held<doca_comch_producer, doca_comch_producer_destroy>;

template <class Owned, class Create, class... Arguments>
Owned created(Create create, Arguments... arguments) {
  typename Owned::pointer object = nullptr;
  EXPECT_OK(create(arguments..., &object));
  return Owned(object);
}

inline OwnedConsumer consumer_of(const MsgQ& queue) {
  return created<OwnedConsumer>(doca_comch_msgq_consumer_create, queue.get());
}
inline OwnedProducer producer_of(const MsgQ& queue) {
  return created<OwnedProducer>(doca_comch_msgq_producer_create, queue.get());
}

/// A started DPA, with a thread that is started and not yet run.
struct Card {
  explicit Card(doca_dpa_func_t* function = counting_thread, uint32_t device = 0)
      : dev(open_device_of_both_sides(device)),
        thread(started_dpa_thread(dpa, function, as_address(&steps))) {
    steps.entered = dpa_handle(entered.get(), dpa);
    steps.gate = dpa_handle(gate.get(), dpa);
  }

  /// Started. A null context leaves that kind of endpoint on the CPU.
  MsgQ msgq(doca_dpa* producers, doca_dpa* consumers) const {
    auto queue = created<MsgQ>(doca_comch_msgq_create, dev.get());
    if (producers) {
      EXPECT_OK(doca_comch_msgq_set_dpa_producer(queue.get(), producers));
    }
    if (consumers) {
      EXPECT_OK(doca_comch_msgq_set_dpa_consumer(queue.get(), consumers));
    }
    EXPECT_OK(doca_comch_msgq_start(queue.get()));
    return queue;
  }

  void run_thread() const { EXPECT_OK(doca_dpa_thread_run(thread.get())); }

  /// Once all that was going to happen has.
  uint64_t activations() const {
    settle();
    return value_of(entered.get());
  }

  Dev dev;
  Dpa owned = started_dpa(dev.get(), comch_test_app);
  doca_dpa* dpa = owned.get();
  OwnedSyncEvent entered = dpa_sync_event(dev.get(), dpa), gate = dpa_sync_event(dev.get(), dpa);
  plan steps{};
  DpaThread thread;
};

struct Received {
  std::string immediate;
  uint32_t producer_id;
  uint32_t user_data;
};

/// A started consumer completion context on the card's thread, which RPCs can read.
struct Inbox {
  uint32_t immediate;

  explicit Inbox(const Card& card, uint32_t size = 64, uint32_t immediate_bytes = 32)
      : immediate(immediate_bytes), dpa(card.dpa) {
    EXPECT_OK(doca_comch_consumer_completion_set_dpa_thread(owned.get(), card.thread.get()));
    EXPECT_OK(doca_comch_consumer_completion_set_max_num_recv(owned.get(), size));
    EXPECT_OK(doca_comch_consumer_completion_set_imm_data_len(owned.get(), immediate));
    EXPECT_OK(doca_comch_consumer_completion_start(owned.get()));
    EXPECT_OK(doca_comch_consumer_completion_get_dpa_handle(owned.get(), &handle));
  }

  /// The element, or 0.
  uint64_t try_read() { return rpc(dpa, read_message, handle, as_address(&seen)); }
  void free(uint64_t count) const { rpc(dpa, free_messages, handle, count); }
  void arm() const { rpc(dpa, arm_messages, handle); }

  /// Waits for a message, and frees its entry.
  Received take() {
    EXPECT_TRUE(eventually([&] { return try_read() != 0; }));
    free(1);
    return {{seen.bytes, seen.length}, seen.producer_id, seen.user_data};
  }

  doca_dpa* dpa;
  ConsumerCompletion owned = created<ConsumerCompletion>(doca_comch_consumer_completion_create);
  uint64_t handle = 0;
  seen_message seen{};
};

/// A started consumer on the DPA, with no receive posted.
struct KernelConsumer {
  KernelConsumer(OwnedConsumer made, const Inbox& inbox, uint32_t depth = 8, uint32_t user_data = 0)
      : owned(std::move(made)), dpa(inbox.dpa) {
    EXPECT_OK(doca_comch_consumer_get_id(owned.get(), &id));
    EXPECT_OK(doca_comch_consumer_set_imm_data_len(owned.get(), inbox.immediate));
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(context, dpa));
    EXPECT_OK(doca_comch_consumer_set_completion(owned.get(), inbox.owned.get(), user_data));
    EXPECT_OK(doca_comch_consumer_set_dev_max_num_recv(owned.get(), depth));
    start();
  }
  ~KernelConsumer() { EXPECT_OK(doca_ctx_stop(context)); }

  void start() {
    EXPECT_OK(doca_ctx_start(context));
    EXPECT_OK(doca_comch_consumer_get_dpa_handle(owned.get(), &handle));
  }
  void post(uint32_t count) const { rpc(dpa, post_receives, handle, count); }

  OwnedConsumer owned;
  doca_dpa* dpa;
  doca_ctx* context = doca_comch_consumer_as_ctx(owned.get());
  uint32_t id = 0;
  uint64_t handle = 0;
};

/// A started producer on the DPA, whose completions activate `thread` if there is one.
struct KernelProducer {
  KernelProducer(OwnedProducer made, doca_dpa* on, uint32_t depth = 8,
                 doca_dpa_thread* thread = nullptr)
      : dpa(on), completion(started_completion(dpa, 16, thread)), owned(std::move(made)) {
    EXPECT_OK(doca_comch_producer_get_id(owned.get(), &id));
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(context, dpa));
    EXPECT_OK(doca_comch_producer_set_dev_max_num_send(owned.get(), depth));
    EXPECT_OK(doca_comch_producer_dpa_completion_attach(owned.get(), completion.get()));
    EXPECT_OK(doca_ctx_start(context));
    EXPECT_OK(doca_comch_producer_get_dpa_handle(owned.get(), &handle));
  }
  ~KernelProducer() { EXPECT_OK(doca_ctx_stop(context)); }

  /// Overwrites the bytes as soon as they are posted.
  void send(uint32_t consumer, std::string immediate, uint32_t flags = reported) const {
    rpc(dpa, send_immediate, handle, consumer, as_address(immediate.data()),
        static_cast<uint32_t>(immediate.size()), flags);
    immediate.assign(immediate.size(), '?');
  }
  bool finds_empty(uint32_t consumer) const { return rpc(dpa, is_empty, handle, consumer) == 1; }

  /// The element, or 0.
  uint64_t try_read() {
    return rpc(dpa, read_result, dpa_handle(completion.get()), as_address(&seen));
  }
  seen_result result() {
    EXPECT_TRUE(eventually([&] { return try_read() != 0; }));
    return seen;
  }

  doca_dpa* dpa;
  DpaCompletion completion;
  OwnedProducer owned;
  doca_ctx* context = doca_comch_producer_as_ctx(owned.get());
  uint32_t id = 0;
  uint64_t handle = 0;
  seen_result seen{};
};

/// A started producer on the CPU.
struct HostProducer : CallbackLog {
  explicit HostProducer(OwnedProducer made) : owned(std::move(made)) {
    engine.connect(context);
    listen_to(context);
    EXPECT_OK(doca_comch_producer_get_id(owned.get(), &id));
    EXPECT_OK(doca_comch_producer_task_send_set_conf(owned.get(), succeeded, failed, 8));
    EXPECT_OK(doca_ctx_start(context));
  }
  ~HostProducer() { engine.stop(context); }

  /// The submission's code if that failed; otherwise waits for the task's.
  doca_error_t send(uint32_t consumer, std::string immediate, const doca_buf* buf = nullptr) {
    doca_comch_producer_task_send* typed = nullptr;
    EXPECT_OK(doca_comch_producer_task_send_alloc_init(owned.get(), buf,
                                                       reinterpret_cast<uint8_t*>(immediate.data()),
                                                       immediate.size(), consumer, &typed));
    doca_task* task = doca_comch_producer_task_send_as_task(typed);
    if (const doca_error_t refused = doca_task_submit(task); refused != DOCA_SUCCESS) {
      doca_task_free(task);
      return refused;
    }
    endings.clear();
    return engine.sleep_until([&] { return !endings.empty(); }) ? endings[0].status
                                                                : DOCA_ERROR_TIME_OUT;
  }

  Engine engine;
  OwnedProducer owned;
  doca_ctx* context = doca_comch_producer_as_ctx(owned.get());
  uint32_t id = 0;
};

/// A running consumer on the CPU.
struct HostConsumer {
  explicit HostConsumer(OwnedConsumer made, doca_error_t start_code = DOCA_SUCCESS)
      : owned(std::move(made)) {
    engine.connect(context);
    EXPECT_OK(doca_ctx_set_user_data(context, {.ptr = this}));
    EXPECT_OK(doca_comch_consumer_get_id(owned.get(), &id));
    EXPECT_OK(doca_comch_consumer_set_imm_data_len(owned.get(), 16));
    EXPECT_OK(doca_comch_consumer_task_post_recv_set_conf(owned.get(), on_end, on_end, 1024));
    EXPECT_EQ(doca_ctx_start(context), start_code);
    engine.drain();
  }
  ~HostConsumer() { engine.stop(context); }

  void post(doca_buf* buf = nullptr) const {
    doca_comch_consumer_task_post_recv* task = nullptr;
    EXPECT_OK(doca_comch_consumer_task_post_recv_alloc_init(owned.get(), buf, &task));
    EXPECT_OK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
  }

  Received take() {
    EXPECT_TRUE(engine.sleep_until([&] { return taken < received.size(); }));
    return received.at(taken++);
  }

  static void on_end(doca_comch_consumer_task_post_recv* typed, doca_data, doca_data self) {
    doca_task* task = doca_comch_consumer_task_post_recv_as_task(typed);
    if (doca_task_get_status(task) == DOCA_SUCCESS) {
      const uint8_t* bytes = doca_comch_consumer_task_post_recv_get_imm_data(typed);
      static_cast<HostConsumer*>(self.ptr)->received.push_back(
          {{bytes, bytes + doca_comch_consumer_task_post_recv_get_imm_data_len(typed)},
           doca_comch_consumer_task_post_recv_get_producer_id(typed)});
    }
    doca_task_free(task);
  }

  Engine engine;
  OwnedConsumer owned;
  doca_ctx* context = doca_comch_consumer_as_ctx(owned.get());
  uint32_t id = 0;
  std::vector<Received> received;
  size_t taken = 0;
};

}  // namespace softdpu::test
