#include "capabilities.hpp"

#include <doca_clock.h>
#include <doca_comch.h>
#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>
#include <doca_ctx.h>
#include <doca_dma.h>
#include <doca_dpa.h>
#include <doca_mmap.h>
#include <doca_mmap_advise.h>
#include <doca_rdma.h>
#include <doca_sync_event.h>

#include <type_traits>

namespace softdpu::caps {
namespace {

// A query answers by its return code, by a flag, or with a number.
std::string answer(doca_error_t (*query)(const doca_devinfo*), const doca_devinfo* device) {
  return query(device) == DOCA_SUCCESS ? "supported" : "unsupported";
}

template <class Value>
std::string answer(doca_error_t (*query)(const doca_devinfo*, Value*), const doca_devinfo* device) {
  Value value = 0;
  if (query(device, &value) != DOCA_SUCCESS) return "unsupported";
  if (std::is_same_v<Value, uint8_t>) return value != 0 ? "supported" : "unsupported";
  return std::to_string(value);
}

template <auto query>
std::string ask(const doca_devinfo* device) {
  return answer(query, device);
}

template <doca_rdma_transport_type type>
doca_error_t has_transport(const doca_devinfo* device) {
  return doca_rdma_cap_transport_type_is_supported(device, type);
}

doca_error_t receive_list_length(const doca_devinfo* device, uint32_t* length) {
  return doca_rdma_cap_task_receive_get_max_dst_buf_list_len(device, DOCA_RDMA_TRANSPORT_TYPE_RC,
                                                             length);
}

std::vector<Capability> common_capabilities() {
  return {
      {"mmap_export_pci", ask<doca_mmap_cap_is_export_pci_supported>},
      {"mmap_create_from_export_pci", ask<doca_mmap_cap_is_create_from_export_pci_supported>},
      {"hotplug_manager", ask<doca_devinfo_cap_is_hotplug_manager_supported>},
      {"notification_moderation", ask<doca_devinfo_cap_is_notification_moderation_supported>},
      {"accelerate_resource_reclaim",
       ask<doca_devinfo_cap_is_accelerate_resource_reclaim_supported>},
      {"rep_filter_all", ask<doca_devinfo_rep_cap_is_filter_all_supported>},
      {"rep_filter_net", ask<doca_devinfo_rep_cap_is_filter_net_supported>},
      {"rep_filter_emulated", ask<doca_devinfo_rep_cap_is_filter_emulated_supported>},
      {"num_completion_vectors", ask<doca_ctx_cap_get_num_completion_vectors>},
      {"task_cache_invalidate", ask<doca_mmap_advise_cap_task_cache_invalidate_is_supported>},
      {"clock_nic_free_running", ask<doca_clock_cap_nic_free_running_is_supported>},
      {"clock_nic_real_time", ask<doca_clock_cap_nic_real_time_is_supported>},
      {"clock_nic_dpa_timer", ask<doca_clock_cap_nic_dpa_timer_is_supported>},
      {"sync_event_create_from_export", ask<doca_sync_event_cap_is_create_from_export_supported>},
      {"sync_event_export_to_remote_pci",
       ask<doca_sync_event_cap_is_export_to_remote_pci_supported>},
      {"sync_event_export_to_remote_net",
       ask<doca_sync_event_cap_is_export_to_remote_net_supported>},
      {"sync_event_export_to_dpa", ask<doca_sync_event_cap_is_export_to_dpa_supported>},
      {"sync_event_export_to_gpu", ask<doca_sync_event_cap_is_export_to_gpu_supported>},
      {"sync_event_task_get", ask<doca_sync_event_cap_task_get_is_supported>},
      {"sync_event_task_notify_set", ask<doca_sync_event_cap_task_notify_set_is_supported>},
      {"sync_event_task_notify_add", ask<doca_sync_event_cap_task_notify_add_is_supported>},
      {"sync_event_task_wait_eq", ask<doca_sync_event_cap_task_wait_eq_is_supported>},
      {"sync_event_task_wait_neq", ask<doca_sync_event_cap_task_wait_neq_is_supported>},
  };
}

std::vector<Capability> dma_capabilities() {
  return {
      {"task_memcpy", ask<doca_dma_cap_task_memcpy_is_supported>},
      {"max_buf_size", ask<doca_dma_cap_task_memcpy_get_max_buf_size>},
      {"max_buf_list_len", ask<doca_dma_cap_task_memcpy_get_max_buf_list_len>},
  };
}

std::vector<Capability> rdma_capabilities() {
  return {
      {"task_send", ask<doca_rdma_cap_task_send_is_supported>},
      {"task_send_imm", ask<doca_rdma_cap_task_send_imm_is_supported>},
      {"task_receive", ask<doca_rdma_cap_task_receive_is_supported>},
      {"task_read", ask<doca_rdma_cap_task_read_is_supported>},
      {"task_write", ask<doca_rdma_cap_task_write_is_supported>},
      {"task_write_imm", ask<doca_rdma_cap_task_write_imm_is_supported>},
      {"task_atomic_cmp_swp", ask<doca_rdma_cap_task_atomic_cmp_swp_is_supported>},
      {"task_atomic_fetch_add", ask<doca_rdma_cap_task_atomic_fetch_add_is_supported>},
      {"task_remote_net_sync_event_get",
       ask<doca_rdma_cap_task_remote_net_sync_event_get_is_supported>},
      {"task_remote_net_sync_event_notify_set",
       ask<doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported>},
      {"task_remote_net_sync_event_notify_add",
       ask<doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported>},
      {"transport_type_rc", ask<has_transport<DOCA_RDMA_TRANSPORT_TYPE_RC>>},
      {"transport_type_dc", ask<has_transport<DOCA_RDMA_TRANSPORT_TYPE_DC>>},
      {"max_message_size", ask<doca_rdma_cap_get_max_message_size>},
      {"max_send_queue_size", ask<doca_rdma_cap_get_max_send_queue_size>},
      {"max_recv_queue_size", ask<doca_rdma_cap_get_max_recv_queue_size>},
      {"max_send_buf_list_len", ask<doca_rdma_cap_get_max_send_buf_list_len>},
      {"max_recv_buf_list_len", ask<receive_list_length>},
      {"gid_table_size", ask<doca_rdma_cap_get_gid_table_size>},
  };
}

std::vector<Capability> comch_capabilities() {
  return {
      {"server", ask<doca_comch_cap_server_is_supported>},
      {"client", ask<doca_comch_cap_client_is_supported>},
      {"max_name_len", ask<doca_comch_cap_get_max_name_len>},
      {"max_msg_size", ask<doca_comch_cap_get_max_msg_size>},
      {"max_recv_queue_size", ask<doca_comch_cap_get_max_recv_queue_size>},
      {"max_send_tasks", ask<doca_comch_cap_get_max_send_tasks>},
      {"max_clients", ask<doca_comch_cap_get_max_clients>},
      {"producer", ask<doca_comch_producer_cap_is_supported>},
      {"producer_max_num_tasks", ask<doca_comch_producer_cap_get_max_num_tasks>},
      {"producer_max_buf_size", ask<doca_comch_producer_cap_get_max_buf_size>},
      {"producer_max_buf_list_len", ask<doca_comch_producer_cap_get_max_buf_list_len>},
      {"producer_max_producers", ask<doca_comch_producer_cap_get_max_producers>},
      {"consumer", ask<doca_comch_consumer_cap_is_supported>},
      {"consumer_max_num_tasks", ask<doca_comch_consumer_cap_get_max_num_tasks>},
      {"consumer_max_buf_size", ask<doca_comch_consumer_cap_get_max_buf_size>},
      {"consumer_max_buf_list_len", ask<doca_comch_consumer_cap_get_max_buf_list_len>},
      {"consumer_max_consumers", ask<doca_comch_consumer_cap_get_max_consumers>},
      {"consumer_max_imm_data_len", ask<doca_comch_consumer_cap_get_max_imm_data_len>},
  };
}

}  // namespace

std::vector<Library> libraries() {
  return {{"common", common_capabilities()},
          {"comch", comch_capabilities()},
          {"dma", dma_capabilities()},
          {"rdma", rdma_capabilities()},
          {"dpa", {{"dpa", ask<doca_dpa_cap_is_supported>}}}};
}

}  // namespace softdpu::caps
