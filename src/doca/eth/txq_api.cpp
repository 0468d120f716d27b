// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/eth/send_queue.hpp"

using namespace softdpu;
using namespace softdpu::core;
using namespace softdpu::eth;

namespace {

Status set_send_queue_type(const SendQueue& queue, doca_eth_txq_type type) {
  SOFTDPU_TRY(queue.require_idle());
  return Range<int>{"the type", 0, DOCA_ETH_TXQ_TYPE_REGULAR}.require(type);
}

template <class T>
doca_error_t expand(Call function, doca_eth_txq* txq, TaskPool<T> SendQueue::*pool, uint32_t more) {
  return api::call(
      function, [=](SendQueue& queue) { return (queue.*pool).expand(more); }, txq);
}

template <class T>
Result<uint32_t*> metadata_of(T& task) {
  const auto& queue = task.template owner<SendQueue>();
  SOFTDPU_TRY(queue.require_enabled(queue.metadata_count != 0, "metadata"));
  return &task.metadata;
}

template <class T, class Callback>
using Batches = BatchPool<T, Callback> SendQueue::*;

template <class T, class Callback>
doca_error_t configure_batches(Call function, doca_eth_txq* txq, Batches<T, Callback> which,
                               doca_task_batch_max_tasks_number size, uint16_t count,
                               Callback on_success, Callback on_error) {
  const auto body = [=](SendQueue& queue, api::Required<Callback> success,
                        api::Required<Callback> error) -> Status {
    SOFTDPU_TRY(
        Range<int>{"the enumerator for the most tasks", 0, DOCA_TASK_BATCH_MAX_TASKS_NUMBER_128}
            .require(size));
    auto& pool = queue.*which;
    SOFTDPU_TRY(pool.tasks.configure(count * (16U << size)));
    pool.batch_size = 16U << size;
    pool.batches = count;
    pool.callbacks = {success, error};
    return {};
  };
  return api::call(function, body, txq, on_success, on_error);
}

template <class T, class Callback>
doca_error_t expand_batches(Call function, doca_eth_txq* txq, Batches<T, Callback> which,
                            uint16_t more) {
  const auto body = [=](SendQueue& queue) -> Status {
    auto& pool = queue.*which;
    SOFTDPU_TRY(pool.tasks.expand(uint64_t{more} * pool.batch_size));
    pool.batches += more;
    return {};
  };
  return api::call(function, body, txq);
}

template <class T, class Callback>
doca_error_t allocate_batch(Call function, doca_eth_txq* txq, Batches<T, Callback> which,
                            uint16_t size, doca_data user_data, doca_buf*** packets,
                            doca_gather_list*** headers, doca_data** task_data,
                            doca_task_batch** out) {
  const auto body = [=](SendQueue& queue, doca_buf**& packet_array,
                        doca_gather_list**& header_array,
                        doca_data*& data_array) -> Result<std::unique_ptr<SendBatch>> {
    auto& pool = queue.*which;
    if (!queue.running() || !pool.tasks.configured()) return pool.tasks.allocate({}).status();
    SOFTDPU_TRY(Range<uint32_t>{"the number of tasks", 1, pool.batch_size}.require(size));
    if (pool.taken >= pool.batches) return DOCA_ERROR_NO_MEMORY;
    std::vector<Task*> tasks(size);
    for (Task*& task : tasks) task = *pool.tasks.allocate({});
    auto batch = std::make_unique<SendBatch>(std::move(tasks), pool.taken);
    batch->set_origin(function.caller);
    batch->user_data = user_data;
    packet_array = batch->packets.data();
    header_array = batch->headers.data();
    data_array = batch->task_data.data();
    return batch;
  };
  return api::get(function, out, body, txq, packets, headers, task_data);
}

Result<uint32_t*> batch_metadata(SendBatch& batch) {
  SOFTDPU_TRY(batch.queue().require_enabled(batch.queue().metadata_count != 0, "metadata"));
  return batch.metadata.data();
}

uint16_t* batch_offloads(SendBatch& batch) { return batch.offloads.data(); }

}  // namespace

doca_error_t doca_eth_txq_create(doca_dev* dev, uint32_t max_burst_size, doca_eth_txq** eth_txq) {
  return api::get(__func__, eth_txq, SendQueue::create, dev, max_burst_size);
}

doca_error_t doca_eth_txq_destroy(doca_eth_txq* eth_txq) {
  return api::destroy<SendQueue>(__func__, eth_txq);
}

doca_ctx* doca_eth_txq_as_doca_ctx(doca_eth_txq* eth_txq) {
  return task_api::as_context<SendQueue>(__func__, eth_txq);
}

doca_error_t doca_eth_txq_set_type(doca_eth_txq* eth_txq, doca_eth_txq_type type) {
  return api::call(__func__, set_send_queue_type, eth_txq, type);
}

doca_error_t doca_eth_txq_set_max_burst_size(doca_eth_txq* eth_txq, uint32_t max_burst_size) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::max_burst_size, max_burst_size,
                           burst_sizes);
}

doca_error_t doca_eth_txq_cap_get_max_burst_size(const doca_devinfo* devinfo, uint32_t, uint16_t,
                                                 uint32_t* max_burst_size) {
  return cap::value(__func__, devinfo, max_burst_size, burst_sizes.most);
}

doca_error_t doca_eth_txq_set_max_send_buf_list_len(doca_eth_txq* eth_txq,
                                                    uint32_t max_send_buf_list_len) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::max_list_length, max_send_buf_list_len,
                           list_lengths);
}

doca_error_t doca_eth_txq_cap_get_max_send_buf_list_len(const doca_devinfo* devinfo,
                                                        uint32_t* max_send_buf_list_len) {
  return cap::value(__func__, devinfo, max_send_buf_list_len, list_lengths.most);
}

doca_error_t doca_eth_txq_set_metadata_num(doca_eth_txq* eth_txq, uint8_t metadata_num) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::metadata_count, metadata_num,
                           metadata_counts);
}

doca_error_t doca_eth_txq_cap_get_max_metadata_num(const doca_devinfo* devinfo,
                                                   uint8_t* max_metadata_num) {
  return cap::value(__func__, devinfo, max_metadata_num, metadata_counts.most);
}

doca_error_t doca_eth_txq_set_mss(doca_eth_txq* eth_txq, uint16_t mss) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::mss, mss, segment_sizes);
}

doca_error_t doca_eth_txq_set_max_lso_header_size(doca_eth_txq* eth_txq,
                                                  uint16_t max_lso_header_size) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::max_header_size, max_lso_header_size,
                           header_sizes);
}

doca_error_t doca_eth_txq_cap_get_max_lso_header_size(const doca_devinfo* devinfo,
                                                      uint16_t* max_lso_header_size) {
  return cap::value(__func__, devinfo, max_lso_header_size, header_sizes.most);
}

doca_error_t doca_eth_txq_set_l3_chksum_offload(doca_eth_txq* eth_txq, uint8_t enable_l3_chksum) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::fills_l3_checksums, enable_l3_chksum);
}

doca_error_t doca_eth_txq_cap_is_l3_chksum_offload_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_eth_txq_set_l4_chksum_offload(doca_eth_txq* eth_txq, uint8_t enable_l4_chksum) {
  return set_on<SendQueue>(__func__, eth_txq, &SendQueue::fills_l4_checksums, enable_l4_chksum);
}

doca_error_t doca_eth_txq_cap_is_l4_chksum_offload_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_eth_txq_cap_get_max_lso_msg_size(const doca_devinfo* devinfo,
                                                   uint32_t* max_lso_msg_size) {
  return cap::value(__func__, devinfo, max_lso_msg_size, longest_large_send);
}

doca_error_t doca_eth_txq_cap_get_wait_on_time_offload_supported(
    const doca_devinfo* devinfo, doca_eth_wait_on_time_type* wait_on_time_mode) {
  return cap::value(__func__, devinfo, wait_on_time_mode, DOCA_ETH_WAIT_ON_TIME_TYPE_NONE);
}

doca_error_t doca_eth_txq_cap_is_type_supported(const doca_devinfo* devinfo, doca_eth_txq_type type,
                                                doca_eth_txq_data_path_type data_path_type) {
  return cap::supported(
      __func__, devinfo,
      type == DOCA_ETH_TXQ_TYPE_REGULAR && data_path_type == DOCA_ETH_TXQ_DATA_PATH_TYPE_CPU);
}

doca_error_t doca_eth_txq_apply_queue_id(doca_eth_txq* eth_txq, uint16_t queue_id) {
  return api::call(__func__, task_api::member_of<SendQueue>(&Queue::apply_id), eth_txq, queue_id);
}

doca_error_t doca_eth_txq_get_flow_queue_id(doca_eth_txq* eth_txq, uint16_t* flow_queue_id) {
  return api::get(__func__, flow_queue_id, task_api::member_of<SendQueue>(&Queue::id), eth_txq);
}

doca_error_t doca_eth_txq_task_send_set_conf(
    doca_eth_txq* eth_txq, doca_eth_txq_task_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_send_completion_cb_t task_error_cb, uint32_t task_send_num) {
  return task_api::configure(__func__, &SendQueue::sends, eth_txq, task_completion_cb,
                             task_error_cb, task_send_num);
}

doca_error_t doca_eth_txq_task_send_num_expand(doca_eth_txq* eth_txq, uint32_t task_send_num) {
  return expand(__func__, eth_txq, &SendQueue::sends, task_send_num);
}

doca_error_t doca_eth_txq_task_send_allocate_init(doca_eth_txq* eth_txq, doca_buf* pkt,
                                                  doca_data user_data,
                                                  doca_eth_txq_task_send** task_send) {
  return task_api::allocate(__func__, task_send, &SendQueue::sends, eth_txq, user_data, pkt);
}

doca_task* doca_eth_txq_task_send_as_doca_task(doca_eth_txq_task_send* task_send) {
  return task_api::as_task<SendTask>(__func__, task_send);
}

void doca_eth_txq_task_send_set_pkt(doca_eth_txq_task_send* task_send, doca_buf* pkt) {
  task_api::set(__func__, task_api::member_of<SendTask>(&Send::packet), task_send, pkt);
}

doca_error_t doca_eth_txq_task_send_get_pkt(const doca_eth_txq_task_send* task_send,
                                            doca_buf** pkt) {
  return api::get(__func__, pkt, task_api::member_of<SendTask>(&Send::packet), task_send);
}

void doca_eth_txq_task_send_set_ol_flags(doca_eth_txq_task_send* task_send, uint16_t ol_flags) {
  task_api::set(__func__, task_api::member_of<SendTask>(&Send::offloads), task_send, ol_flags);
}

doca_error_t doca_eth_txq_task_send_get_metadata_array(doca_eth_txq_task_send* task_send,
                                                       uint32_t** metadata_array) {
  return api::get(__func__, metadata_array, metadata_of<SendTask>, task_send);
}

doca_error_t doca_eth_txq_task_batch_send_set_conf(
    doca_eth_txq* eth_txq, doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches, doca_eth_txq_task_batch_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_send_completion_cb_t error_completion_cb) {
  return configure_batches(__func__, eth_txq, &SendQueue::send_batches, max_tasks_number,
                           num_task_batches, success_completion_cb, error_completion_cb);
}

doca_error_t doca_eth_txq_task_batch_send_num_expand(doca_eth_txq* eth_txq,
                                                     uint16_t task_batches_num) {
  return expand_batches(__func__, eth_txq, &SendQueue::send_batches, task_batches_num);
}

doca_error_t doca_eth_txq_task_batch_send_allocate(doca_eth_txq* eth_txq, uint16_t tasks_num,
                                                   doca_data task_batch_user_data,
                                                   doca_buf*** pkt_array,
                                                   doca_data** task_user_data_array,
                                                   doca_task_batch** task_batch) {
  doca_gather_list** unused = nullptr;
  return allocate_batch(__func__, eth_txq, &SendQueue::send_batches, tasks_num,
                        task_batch_user_data, pkt_array, &unused, task_user_data_array, task_batch);
}

doca_error_t doca_eth_txq_task_batch_send_get_metadata_array(doca_task_batch* task_batch_send,
                                                             uint32_t** metadata_array) {
  return api::get(__func__, metadata_array, batch_metadata, task_batch_send);
}

doca_error_t doca_eth_txq_task_batch_send_get_ol_flags_array(doca_task_batch* task_batch_send,
                                                             uint16_t** ol_flags_array) {
  return api::get(__func__, ol_flags_array, batch_offloads, task_batch_send);
}

doca_error_t doca_eth_txq_task_lso_send_set_conf(
    doca_eth_txq* eth_txq, doca_eth_txq_task_lso_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_lso_send_completion_cb_t task_error_cb, uint32_t task_lso_send_num) {
  return task_api::configure(__func__, &SendQueue::large_sends, eth_txq, task_completion_cb,
                             task_error_cb, task_lso_send_num);
}

doca_error_t doca_eth_txq_task_lso_send_num_expand(doca_eth_txq* eth_txq,
                                                   uint32_t task_lso_send_num) {
  return expand(__func__, eth_txq, &SendQueue::large_sends, task_lso_send_num);
}

doca_error_t doca_eth_txq_task_lso_send_allocate_init(doca_eth_txq* eth_txq, doca_buf* pkt_payload,
                                                      doca_gather_list* headers,
                                                      doca_data user_data,
                                                      doca_eth_txq_task_lso_send** task_lso_send) {
  return task_api::allocate(__func__, task_lso_send, &SendQueue::large_sends, eth_txq, user_data,
                            pkt_payload, headers);
}

doca_task* doca_eth_txq_task_lso_send_as_doca_task(doca_eth_txq_task_lso_send* task_lso_send) {
  return task_api::as_task<LargeSendTask>(__func__, task_lso_send);
}

void doca_eth_txq_task_lso_send_set_pkt_payload(doca_eth_txq_task_lso_send* task_lso_send,
                                                doca_buf* pkt_payload) {
  task_api::set(__func__, task_api::member_of<LargeSendTask>(&Send::packet), task_lso_send,
                pkt_payload);
}

doca_error_t doca_eth_txq_task_lso_send_get_pkt_payload(
    const doca_eth_txq_task_lso_send* task_lso_send, doca_buf** pkt_payload) {
  return api::get(__func__, pkt_payload, task_api::member_of<LargeSendTask>(&Send::packet),
                  task_lso_send);
}

void doca_eth_txq_task_lso_send_set_ol_flags(doca_eth_txq_task_lso_send* task_lso_send,
                                             uint16_t ol_flags) {
  task_api::set(__func__, task_api::member_of<LargeSendTask>(&Send::offloads), task_lso_send,
                ol_flags);
}

void doca_eth_txq_task_lso_send_set_headers(doca_eth_txq_task_lso_send* task_lso_send,
                                            doca_gather_list* headers) {
  task_api::set(__func__, task_api::member_of<LargeSendTask>(&Send::headers), task_lso_send,
                headers);
}

doca_error_t doca_eth_txq_task_lso_send_get_headers(const doca_eth_txq_task_lso_send* task_lso_send,
                                                    doca_gather_list** headers) {
  return api::get(__func__, headers, task_api::member_of<LargeSendTask>(&Send::headers),
                  task_lso_send);
}

void doca_eth_txq_task_lso_send_set_mss(doca_eth_txq_task_lso_send* task_lso_send, uint16_t mss) {
  task_api::set(__func__, task_api::member_of<LargeSendTask>(&Send::mss), task_lso_send, mss);
}

doca_error_t doca_eth_txq_task_lso_send_get_metadata_array(
    doca_eth_txq_task_lso_send* task_lso_send, uint32_t** metadata_array) {
  return api::get(__func__, metadata_array, metadata_of<LargeSendTask>, task_lso_send);
}

doca_error_t doca_eth_txq_task_batch_lso_send_set_conf(
    doca_eth_txq* eth_txq, doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches,
    doca_eth_txq_task_batch_lso_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_lso_send_completion_cb_t error_completion_cb) {
  return configure_batches(__func__, eth_txq, &SendQueue::large_send_batches, max_tasks_number,
                           num_task_batches, success_completion_cb, error_completion_cb);
}

doca_error_t doca_eth_txq_task_batch_lso_send_num_expand(doca_eth_txq* eth_txq,
                                                         uint16_t task_batches_num) {
  return expand_batches(__func__, eth_txq, &SendQueue::large_send_batches, task_batches_num);
}

doca_error_t doca_eth_txq_task_batch_lso_send_allocate(doca_eth_txq* eth_txq, uint16_t tasks_num,
                                                       doca_data task_batch_user_data,
                                                       doca_buf*** pkt_payload_array,
                                                       doca_gather_list*** headers_array,
                                                       doca_data** task_user_data_array,
                                                       doca_task_batch** task_batch) {
  return allocate_batch(__func__, eth_txq, &SendQueue::large_send_batches, tasks_num,
                        task_batch_user_data, pkt_payload_array, headers_array,
                        task_user_data_array, task_batch);
}

doca_error_t doca_eth_txq_task_batch_lso_send_get_metadata_array(
    doca_task_batch* task_batch_lso_send, uint32_t** metadata_array) {
  return api::get(__func__, metadata_array, batch_metadata, task_batch_lso_send);
}

doca_error_t doca_eth_txq_task_batch_lso_send_get_ol_flags_array(
    doca_task_batch* task_batch_lso_send, uint16_t** ol_flags_array) {
  return api::get(__func__, ol_flags_array, batch_offloads, task_batch_lso_send);
}

doca_error_t doca_eth_txq_task_batch_lso_send_get_mss_array(doca_task_batch* task_batch_lso_send,
                                                            uint16_t** mss_array) {
  return api::get(
      __func__, mss_array, [](SendBatch& batch) { return batch.mss.data(); }, task_batch_lso_send);
}
