// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/eth/receive_queue.hpp"

using namespace softdpu;
using namespace softdpu::core;
using namespace softdpu::eth;

namespace {

/// One of the arrays of Arrivals, and the setting that it needs.
template <class Value>
struct Fact {
  std::vector<Value> Arrivals::*values;
  const char* name;
  bool (*is_enabled)(const ReceiveQueue&) = [](const ReceiveQueue&) { return true; };
};

constexpr Fact<uint8_t> l3_ok_fact{&Arrivals::l3_ok, ""}, l4_ok_fact{&Arrivals::l4_ok, ""};
constexpr Fact<uint32_t> metadata_fact{
    &Arrivals::metadata, "metadata",
    [](const ReceiveQueue& queue) { return queue.metadata_count != 0; }};
constexpr Fact<uint32_t> flow_tag_fact{
    &Arrivals::flow_tags, "flow tags",
    [](const ReceiveQueue& queue) { return queue.gives_flow_tags; }};
constexpr Fact<uint32_t> rx_hash_fact{&Arrivals::hashes, "hashes",
                                      [](const ReceiveQueue& queue) { return queue.gives_hashes; }};
constexpr Fact<uint64_t> timestamp_fact{
    &Arrivals::timestamps, "timestamps",
    [](const ReceiveQueue& queue) { return queue.gives_timestamps; }};

/// Gives the array, or if `Out` is no pointer, its first element.
template <class Owner, class Out, class Value, class Opaque>
doca_error_t get_fact(Call function, const Fact<Value>& fact, Opaque* owner, Out* out) {
  const auto body = [&fact](const Owner& found) -> Result<Out> {
    const Arrivals& arrivals = found.arrivals;
    SOFTDPU_TRY(arrivals.queue.require_enabled(fact.is_enabled(arrivals.queue), fact.name));
    if constexpr (std::is_pointer_v<Out>) {
      return (arrivals.*fact.values).data();
    } else {
      return (arrivals.*fact.values).front();
    }
  };
  return api::get(function, out, body, owner);
}

const ReceiveQueue& queue_of(const ReceiveEvent& event) { return event.arrivals.queue; }

}  // namespace

doca_error_t doca_eth_rxq_create(doca_dev* dev, uint32_t max_burst_size, uint32_t max_packet_size,
                                 doca_eth_rxq** eth_rxq) {
  return api::get(__func__, eth_rxq, ReceiveQueue::create, dev, max_burst_size, max_packet_size);
}

doca_error_t doca_eth_rxq_destroy(doca_eth_rxq* eth_rxq) {
  return api::destroy<ReceiveQueue>(__func__, eth_rxq);
}

doca_ctx* doca_eth_rxq_as_doca_ctx(doca_eth_rxq* eth_rxq) {
  return task_api::as_context<ReceiveQueue>(__func__, eth_rxq);
}

doca_error_t doca_eth_rxq_set_type(doca_eth_rxq* eth_rxq, doca_eth_rxq_type type) {
  return api::call(__func__, &ReceiveQueue::set_type, eth_rxq, type);
}

doca_error_t doca_eth_rxq_set_max_burst_size(doca_eth_rxq* eth_rxq, uint32_t max_burst_size) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::max_burst_size, max_burst_size,
                              burst_sizes);
}

doca_error_t doca_eth_rxq_cap_get_max_burst_size(const doca_devinfo* devinfo,
                                                 uint32_t* max_burst_size) {
  return cap::value(__func__, devinfo, max_burst_size, burst_sizes.most);
}

doca_error_t doca_eth_rxq_set_max_packet_size(doca_eth_rxq* eth_rxq, uint32_t max_packet_size) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::max_packet_size, max_packet_size,
                              packet_sizes);
}

doca_error_t doca_eth_rxq_cap_get_max_packet_size(const doca_devinfo* devinfo,
                                                  uint32_t* max_packet_size) {
  return cap::value(__func__, devinfo, max_packet_size, packet_sizes.most);
}

doca_error_t doca_eth_rxq_set_max_recv_buf_list_len(doca_eth_rxq* eth_rxq,
                                                    uint32_t max_recv_buf_list_len) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::max_list_length,
                              max_recv_buf_list_len, list_lengths);
}

doca_error_t doca_eth_rxq_cap_get_max_recv_buf_list_len(const doca_devinfo* devinfo,
                                                        uint32_t* max_recv_buf_list_len) {
  return cap::value(__func__, devinfo, max_recv_buf_list_len, list_lengths.most);
}

doca_error_t doca_eth_rxq_set_packet_headroom(doca_eth_rxq* eth_rxq, uint16_t head_size) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::headroom, head_size, rooms);
}

doca_error_t doca_eth_rxq_cap_get_max_packet_headroom(const doca_devinfo* devinfo,
                                                      uint16_t* max_packet_headroom) {
  return cap::value(__func__, devinfo, max_packet_headroom, rooms.most);
}

doca_error_t doca_eth_rxq_set_packet_tailroom(doca_eth_rxq* eth_rxq, uint16_t tail_size) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::tailroom, tail_size, rooms);
}

doca_error_t doca_eth_rxq_cap_get_max_packet_tailroom(const doca_devinfo* devinfo,
                                                      uint16_t* max_packet_tailroom) {
  return cap::value(__func__, devinfo, max_packet_tailroom, rooms.most);
}

doca_error_t doca_eth_rxq_set_metadata_num(doca_eth_rxq* eth_rxq, uint8_t metadata_num) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::metadata_count, metadata_num,
                              metadata_counts);
}

doca_error_t doca_eth_rxq_cap_get_max_metadata_num(const doca_devinfo* devinfo,
                                                   uint8_t* max_metadata_num) {
  return cap::value(__func__, devinfo, max_metadata_num, metadata_counts.most);
}

doca_error_t doca_eth_rxq_set_flow_tag(doca_eth_rxq* eth_rxq, uint8_t enable_flow_tag) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::gives_flow_tags, enable_flow_tag);
}

doca_error_t doca_eth_rxq_set_rx_hash(doca_eth_rxq* eth_rxq, uint8_t enable_rx_hash) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::gives_hashes, enable_rx_hash);
}

doca_error_t doca_eth_rxq_set_timestamp(doca_eth_rxq* eth_rxq, uint8_t enable_timestamp) {
  return set_on<ReceiveQueue>(__func__, eth_rxq, &ReceiveQueue::gives_timestamps, enable_timestamp);
}

doca_error_t doca_eth_rxq_set_pkt_buf(doca_eth_rxq* eth_rxq, doca_mmap* mmap, uint32_t mmap_offset,
                                      uint32_t mmap_len) {
  return api::call(__func__, &ReceiveQueue::set_memory, eth_rxq, mmap, mmap_offset, mmap_len);
}

doca_error_t doca_eth_rxq_apply_queue_id(doca_eth_rxq* eth_rxq, uint16_t queue_id) {
  return api::call(__func__, task_api::member_of<ReceiveQueue>(&Queue::apply_id), eth_rxq,
                   queue_id);
}

doca_error_t doca_eth_rxq_get_flow_queue_id(doca_eth_rxq* eth_rxq, uint16_t* flow_queue_id) {
  return api::get(__func__, flow_queue_id, task_api::member_of<ReceiveQueue>(&Queue::id), eth_rxq);
}

doca_error_t doca_eth_rxq_set_notification_moderation(doca_eth_rxq* eth_rxq, uint16_t, uint16_t) {
  return api::call(
      __func__, [](const ReceiveQueue& queue) { return queue.require_running(); }, eth_rxq);
}

doca_error_t doca_eth_rxq_estimate_packet_buf_size(doca_eth_rxq_type type, uint32_t rate,
                                                   uint16_t pkt_max_time, uint32_t max_packet_size,
                                                   uint32_t max_burst_size, uint8_t,
                                                   uint16_t head_size, uint16_t tail_size,
                                                   uint32_t* buf_size) {
  return api::get(__func__, buf_size, ReceiveQueue::estimate_memory, type, rate, pkt_max_time,
                  max_packet_size, max_burst_size, head_size, tail_size);
}

doca_error_t doca_eth_rxq_cap_is_type_supported(const doca_devinfo* devinfo, doca_eth_rxq_type type,
                                                doca_eth_rxq_data_path_type data_path_type) {
  return cap::supported(
      __func__, devinfo,
      data_path_type == DOCA_ETH_RXQ_DATA_PATH_TYPE_CPU &&
          (type == DOCA_ETH_RXQ_TYPE_REGULAR || type == DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL));
}

doca_error_t doca_eth_rxq_task_recv_set_conf(
    doca_eth_rxq* eth_rxq, doca_eth_rxq_task_recv_completion_cb_t task_completion_cb,
    doca_eth_rxq_task_recv_completion_cb_t task_error_cb, uint32_t task_recv_num) {
  return task_api::configure(__func__, &ReceiveQueue::tasks, eth_rxq, task_completion_cb,
                             task_error_cb, task_recv_num);
}

doca_error_t doca_eth_rxq_task_recv_allocate_init(doca_eth_rxq* eth_rxq, doca_buf* pkt,
                                                  doca_data user_data,
                                                  doca_eth_rxq_task_recv** task_recv) {
  return task_api::allocate(__func__, task_recv, &ReceiveQueue::tasks, eth_rxq, user_data, pkt);
}

doca_task* doca_eth_rxq_task_recv_as_doca_task(doca_eth_rxq_task_recv* task_recv) {
  return task_api::as_task<ReceiveTask>(__func__, task_recv);
}

void doca_eth_rxq_task_recv_set_pkt(doca_eth_rxq_task_recv* task_recv, doca_buf* pkt) {
  task_api::set(__func__, &ReceiveTask::packet, task_recv, pkt);
}

doca_error_t doca_eth_rxq_task_recv_get_pkt(const doca_eth_rxq_task_recv* task_recv,
                                            doca_buf** pkt) {
  return api::get(__func__, pkt, &ReceiveTask::packet, task_recv);
}

doca_error_t doca_eth_rxq_task_recv_get_l3_ok(const doca_eth_rxq_task_recv* task_recv,
                                              uint8_t* l3_ok) {
  return get_fact<ReceiveTask>(__func__, l3_ok_fact, task_recv, l3_ok);
}

doca_error_t doca_eth_rxq_task_recv_get_l4_ok(const doca_eth_rxq_task_recv* task_recv,
                                              uint8_t* l4_ok) {
  return get_fact<ReceiveTask>(__func__, l4_ok_fact, task_recv, l4_ok);
}

doca_error_t doca_eth_rxq_task_recv_get_flow_tag(const doca_eth_rxq_task_recv* task_recv,
                                                 uint32_t* flow_tag) {
  return get_fact<ReceiveTask>(__func__, flow_tag_fact, task_recv, flow_tag);
}

doca_error_t doca_eth_rxq_task_recv_get_rx_hash(const doca_eth_rxq_task_recv* task_recv,
                                                uint32_t* rx_hash) {
  return get_fact<ReceiveTask>(__func__, rx_hash_fact, task_recv, rx_hash);
}

doca_error_t doca_eth_rxq_task_recv_get_timestamp(const doca_eth_rxq_task_recv* task_recv,
                                                  uint64_t* timestamp) {
  return get_fact<ReceiveTask>(__func__, timestamp_fact, task_recv, timestamp);
}

doca_error_t doca_eth_rxq_task_recv_get_metadata_array(const doca_eth_rxq_task_recv* task_recv,
                                                       const uint32_t** metadata_array) {
  return get_fact<ReceiveTask>(__func__, metadata_fact, task_recv, metadata_array);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_l3_ok(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l3_ok) {
  return get_fact<ReceiveEvent>(__func__, l3_ok_fact, event_managed_recv, l3_ok);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_l4_ok(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l4_ok) {
  return get_fact<ReceiveEvent>(__func__, l4_ok_fact, event_managed_recv, l4_ok);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_flow_tag(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* flow_tag) {
  return get_fact<ReceiveEvent>(__func__, flow_tag_fact, event_managed_recv, flow_tag);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_rx_hash(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* rx_hash) {
  return get_fact<ReceiveEvent>(__func__, rx_hash_fact, event_managed_recv, rx_hash);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_timestamp(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, uint64_t* timestamp) {
  return get_fact<ReceiveEvent>(__func__, timestamp_fact, event_managed_recv, timestamp);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_metadata_array(
    const doca_eth_rxq_event_managed_recv* event_managed_recv, const uint32_t** metadata_array) {
  return get_fact<ReceiveEvent>(__func__, metadata_fact, event_managed_recv, metadata_array);
}

doca_ctx* doca_eth_rxq_event_managed_recv_get_ctx(
    const doca_eth_rxq_event_managed_recv* event_managed_recv) {
  return api::value<doca_ctx*>(__func__, nullptr, queue_of, event_managed_recv);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l3_ok_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l3_ok_array) {
  return get_fact<ReceiveEvent>(__func__, l3_ok_fact, event_batch_managed_recv, l3_ok_array);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l4_ok_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l4_ok_array) {
  return get_fact<ReceiveEvent>(__func__, l4_ok_fact, event_batch_managed_recv, l4_ok_array);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_flow_tag_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** flow_tag_array) {
  return get_fact<ReceiveEvent>(__func__, flow_tag_fact, event_batch_managed_recv, flow_tag_array);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_rx_hash_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** rx_hash_array) {
  return get_fact<ReceiveEvent>(__func__, rx_hash_fact, event_batch_managed_recv, rx_hash_array);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_timestamp_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint64_t** timestamp_array) {
  return get_fact<ReceiveEvent>(__func__, timestamp_fact, event_batch_managed_recv,
                                timestamp_array);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_get_metadata_array(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** metadata_array) {
  return get_fact<ReceiveEvent>(__func__, metadata_fact, event_batch_managed_recv, metadata_array);
}

doca_ctx* doca_eth_rxq_event_batch_managed_recv_get_ctx(
    const doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv) {
  return api::value<doca_ctx*>(__func__, nullptr, queue_of, event_batch_managed_recv);
}

doca_error_t doca_eth_rxq_event_managed_recv_get_status(
    const doca_eth_rxq_event_managed_recv* event_managed_recv) {
  return api::call(
      __func__, [](const ReceiveEvent& event) { return Status(event.status); }, event_managed_recv);
}

doca_error_t doca_eth_rxq_event_managed_recv_register(
    doca_eth_rxq* eth_rxq, doca_data user_data,
    doca_eth_rxq_event_managed_recv_handler_cb_t success_event_handler,
    doca_eth_rxq_event_managed_recv_handler_cb_t error_event_handler) {
  return api::call(__func__, &ReceiveQueue::register_frames, eth_rxq, user_data,
                   success_event_handler, error_event_handler);
}

doca_error_t doca_eth_rxq_event_batch_managed_recv_register(
    doca_eth_rxq* eth_rxq, doca_event_batch_events_number events_number_max,
    doca_event_batch_events_number events_number_min, doca_data user_data,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t success_event_batch_handler,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t error_event_batch_handler) {
  return api::call(__func__, &ReceiveQueue::register_batches, eth_rxq, events_number_max,
                   events_number_min, user_data, success_event_batch_handler,
                   error_event_batch_handler);
}

void doca_eth_rxq_event_batch_managed_recv_pkt_array_free(doca_buf** pkt_array) {
  const Call function = __func__;
  const auto free_all = [function](api::Required<doca_buf**> array) -> Status {
    for (doca_buf** each = array; *each; ++each) {
      Buffer* const buffer = handles::find<Buffer>(to_handle(*each));
      if (!buffer) return handles::explain(to_handle(*each), Buffer::kind);
      SOFTDPU_TRY(buffer->drop_reference(nullptr, function.caller));
    }
    return {};
  };
  api::call(function, free_all, pkt_array);
}
