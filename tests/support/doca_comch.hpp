// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch.h>
#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>

#include <cstdlib>
#include <functional>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

/// Comch contexts that record what happens to them and clean up after themselves. They make the
/// process see both sides, so use one before any other DOCA call.
namespace softdpu::test {

inline Dev open_device_of_both_sides(uint32_t index) {
  setenv("SOFTDPU_SIDE", "both", 1);
  return open_device(index);
}

/// What a server and a client share. Its context's user data is the CallbackLog that it is.
struct ComchEnd : CallbackLog {
  explicit ComchEnd(uint32_t device) : dev(open_device_of_both_sides(device)) {}

  [[nodiscard]] bool await_events(size_t count) const {
    return engine.sleep_until([&] { return events.size() >= count; });
  }
  [[nodiscard]] bool await_state(doca_ctx_states wanted) const {
    return engine.sleep_until([&] { return state_of(context) == wanted; });
  }

  Dev dev;
  Engine engine;
  doca_ctx* context = nullptr;
  doca_comch_connection* connection = nullptr;  // that of the latest event

  /// "connected", "disconnected", "+1" and "-1" for consumer 1, and messages as they are.
  std::vector<std::string> events;
  std::function<void()> after_event;

 protected:
  void adopt(doca_ctx* made) {
    context = made;
    engine.connect(context);
    listen_to(context);
  }

  static void note(doca_comch_connection* from, std::string event) {
    doca_comch_server* server = doca_comch_server_get_server_ctx(from);
    doca_data log{};
    EXPECT_OK(doca_ctx_get_user_data(
        server ? doca_comch_server_as_ctx(server)
               : doca_comch_client_as_ctx(doca_comch_client_get_client_ctx(from)),
        &log));
    auto& end = static_cast<ComchEnd&>(*static_cast<CallbackLog*>(log.ptr));
    end.connection = from;
    end.events.push_back(std::move(event));
    if (end.after_event) end.after_event();
  }
  static void on_message(doca_comch_event_msg_recv*, uint8_t* bytes, uint32_t size,
                         doca_comch_connection* from) {
    EXPECT_NE(bytes, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % alignof(std::max_align_t), 0);
    note(from, {bytes, bytes + size});
  }
  template <char sign>
  static void on_consumer(doca_comch_event_consumer*, doca_comch_connection* from, uint32_t id) {
    note(from, sign + std::to_string(id));
  }
  template <bool arrived>
  static void on_status(doca_comch_event_connection_status_changed*, doca_comch_connection* from,
                        uint8_t successful) {
    EXPECT_EQ(successful, 1);
    note(from, arrived ? "connected" : "disconnected");
  }
};

/// On the DPU's first device, for the host's first. Not started.
struct ComchServer : ComchEnd {
  explicit ComchServer(const char* name = "test service") : ComchEnd(2) {
    EXPECT_OK(doca_comch_server_create(dev.get(), rep.get(), name, &server));
    adopt(doca_comch_server_as_ctx(server));
    EXPECT_OK(doca_comch_server_task_send_set_conf(server, succeeded, failed, 1024));
    EXPECT_OK(doca_comch_server_event_msg_recv_register(server, on_message));
    EXPECT_OK(
        doca_comch_server_event_consumer_register(server, on_consumer<'+'>, on_consumer<'-'>));
    EXPECT_OK(doca_comch_server_event_connection_status_changed_register(server, on_status<true>,
                                                                         on_status<false>));
  }
  ~ComchServer() {
    engine.stop(context);
    EXPECT_OK(doca_comch_server_destroy(server));
  }

  void start() const { EXPECT_OK(doca_ctx_start(context)); }

  doca_task* message(const std::string& text, doca_comch_connection* to = nullptr) const {
    doca_comch_task_send* task = nullptr;
    EXPECT_OK(doca_comch_server_task_send_alloc_init(server, to ? to : connection, text.data(),
                                                     text.size(), &task));
    return doca_comch_task_send_as_task(task);
  }
  void send(const std::string& text, doca_comch_connection* to = nullptr) const {
    EXPECT_OK(doca_task_submit(message(text, to)));
  }

  DevRep rep = open_representor(dev.get());
  doca_comch_server* server = nullptr;
};

/// Not started.
struct ComchClient : ComchEnd {
  explicit ComchClient(const char* name = "test service", uint32_t device = 0) : ComchEnd(device) {
    EXPECT_OK(doca_comch_client_create(dev.get(), name, &client));
    adopt(doca_comch_client_as_ctx(client));
    EXPECT_OK(doca_comch_client_task_send_set_conf(client, succeeded, failed, 1024));
    EXPECT_OK(doca_comch_client_event_msg_recv_register(client, on_message));
    EXPECT_OK(
        doca_comch_client_event_consumer_register(client, on_consumer<'+'>, on_consumer<'-'>));
  }
  ~ComchClient() {
    engine.stop(context);
    EXPECT_OK(doca_comch_client_destroy(client));
  }

  void connect() {
    ASSERT_EQ(doca_ctx_start(context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_TRUE(await_state(DOCA_CTX_STATE_RUNNING));
    EXPECT_OK(doca_comch_client_get_connection(client, &connection));
  }

  doca_task* message(const std::string& text) const {
    doca_comch_task_send* task = nullptr;
    EXPECT_OK(doca_comch_client_task_send_alloc_init(client, connection, text.data(), text.size(),
                                                     &task));
    return doca_comch_task_send_as_task(task);
  }
  void send(const std::string& text) const { EXPECT_OK(doca_task_submit(message(text))); }

  doca_comch_client* client = nullptr;
};

/// What a producer and a consumer share: an engine, and memory that is handed out in order.
struct ComchEndpoint : CallbackLog {
  ComchEndpoint(const ComchEnd& end, size_t size, uint32_t access)
      : memory(size), mmap(started_mmap(end.dev.get(), memory, access)) {}

  [[nodiscard]] bool await_endings(size_t count) const {
    return engine.sleep_until([&] { return endings.size() >= count; });
  }

  /// These give buffers that last as long as the endpoint.
  doca_buf* room(size_t size) { return keep(loose_room(size)); }
  doca_buf* holding(const std::string& bytes) { return keep(loose_holding(bytes)); }
  doca_buf* keep(Buf buf) { return bufs.emplace_back(std::move(buf)).get(); }

  Buf loose_room(size_t size) {
    return empty_buf(inventory.get(), mmap.get(), std::exchange(used, used + size), size);
  }
  Buf loose_holding(const std::string& bytes) {
    bytes.copy(&memory.at(used), bytes.size());
    return full_buf(inventory.get(), mmap.get(), std::exchange(used, used + bytes.size()),
                    bytes.size());
  }

  std::vector<char> memory;
  size_t used = 0;
  Mmap mmap;
  Inventory inventory = started_inventory(2048);
  std::vector<Buf> bufs;
  Engine engine;
  doca_ctx* context = nullptr;
  uint32_t id = 0;
};

/// Started.
struct ComchProducer : ComchEndpoint {
  explicit ComchProducer(const ComchEnd& end, size_t size = 1 << 16)
      : ComchEndpoint(end, size, DOCA_ACCESS_FLAG_PCI_READ_ONLY) {
    EXPECT_OK(doca_comch_producer_create(end.connection, &producer));
    context = doca_comch_producer_as_ctx(producer);
    engine.connect(context);
    listen_to(context);
    EXPECT_OK(doca_comch_producer_get_id(producer, &id));
    EXPECT_OK(doca_comch_producer_task_send_set_conf(producer, succeeded, failed, 1024));
    EXPECT_OK(doca_ctx_start(context));
  }
  ~ComchProducer() {
    engine.stop(context);
    EXPECT_OK(doca_comch_producer_destroy(producer));
  }

  doca_task* message(uint32_t consumer, const doca_buf* buf, std::string immediate = "") const {
    doca_comch_producer_task_send* task = nullptr;
    EXPECT_OK(doca_comch_producer_task_send_alloc_init(producer, buf,
                                                       reinterpret_cast<uint8_t*>(immediate.data()),
                                                       immediate.size(), consumer, &task));
    return doca_comch_producer_task_send_as_task(task);
  }

  /// The submission's code. The task is freed if that failed.
  doca_error_t send(uint32_t consumer, const doca_buf* buf,
                    const std::string& immediate = "") const {
    doca_task* task = message(consumer, buf, immediate);
    const doca_error_t submitted = doca_task_submit(task);
    if (submitted != DOCA_SUCCESS) doca_task_free(task);
    return submitted;
  }

  doca_comch_producer* producer = nullptr;
};

/// Not started. It receives into its own memory, unless it is given an mmap.
struct ComchConsumer : ComchEndpoint {
  explicit ComchConsumer(const ComchEnd& end, size_t size = 1 << 16, doca_mmap* into = nullptr)
      : ComchEndpoint(end, size, DOCA_ACCESS_FLAG_PCI_READ_WRITE) {
    EXPECT_OK(doca_comch_consumer_create(end.connection, into ? into : mmap.get(), &consumer));
    context = doca_comch_consumer_as_ctx(consumer);
    engine.connect(context);
    listen_to(context);
    EXPECT_OK(doca_comch_consumer_get_id(consumer, &id));
    EXPECT_OK(doca_comch_consumer_task_post_recv_set_conf(consumer, succeeded, failed, 1024));
  }
  ~ComchConsumer() {
    engine.stop(context);
    EXPECT_OK(doca_comch_consumer_destroy(consumer));
  }

  void start() const {
    EXPECT_EQ(doca_ctx_start(context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_TRUE(engine.progress());
    EXPECT_EQ(state_of(context), DOCA_CTX_STATE_RUNNING);
  }

  doca_comch_consumer_task_post_recv* post(doca_buf* buf) const {
    doca_comch_consumer_task_post_recv* task = nullptr;
    EXPECT_OK(doca_comch_consumer_task_post_recv_alloc_init(consumer, buf, &task));
    EXPECT_OK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
    return task;
  }

  doca_comch_consumer* consumer = nullptr;
};

/// The data section of one buffer.
inline std::string text_of(const doca_buf* buf) {
  void* data = nullptr;
  EXPECT_OK(doca_buf_get_data(buf, &data));
  return {static_cast<const char*>(data), data_length(buf)};
}

}  // namespace softdpu::test
