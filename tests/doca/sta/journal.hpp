// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_pe.h>
#include <doca_sta_event.h>
#include <doca_sta_io_non_offload.h>
#include <doca_sta_stats.h>

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "doca/sta/nvme_bytes.hpp"
#include "support/broken_rules.hpp"

namespace softdpu::test {

/// A command that the engine passed up.
struct Passed {
  doca_sta_qp_handle* qp;
  const uint8_t* command;
  uint8_t* payload;
  uint32_t length;
  bool valid;
  doca_data token;

  uint16_t id() const { return command[2] | command[3] << 8; }
  Bytes data() const { return {payload, payload + length}; }
};

/// A task's user data. The callback frees the task.
struct Ending {
  std::optional<doca_error_t> status;
  std::function<void()> then;

  doca_data data() { return {.ptr = this}; }

  template <bool success>
  static void callback(doca_sta_producer_task_send* ended, doca_data data) {
    doca_task* task = doca_sta_producer_send_task_as_task(ended);
    auto& ending = *static_cast<Ending*>(data.ptr);
    ending.status = doca_task_get_status(task);
    EXPECT_EQ(ending.status == DOCA_SUCCESS, success);
    doca_task_free(task);
    if (ending.then) ending.then();
  }
};

/// Records what STA's events said. It is their user data.
struct Journal {
  struct TransportError {
    const doca_sta_qp_handle* qp = nullptr;
    uint32_t operation = 0, syndrome = 0, vendor_syndrome = 0;
  };
  struct Timeout {
    const doca_sta_be_handle* back_end = nullptr;
    const doca_sta_be_q_handle* queue = nullptr;
  };
  struct UnitError {
    bool fatal = false;
    const doca_sta_eu_handle* unit = nullptr;
  };
  struct Notice {
    doca_sta_cqe_notify_type type{};
    Reply reply;
    const doca_sta_subs_handle* subsystem = nullptr;
    const doca_sta_qp_handle* qp = nullptr;
    uint16_t location = 0, id = 0, nsid = 0;
    uint8_t opcode = 0;
    uint64_t lba = 0;
  };

  std::deque<Passed> passed;
  std::vector<TransportError> transport_errors;
  std::vector<Timeout> timeouts;
  std::vector<UnitError> unit_errors;
  std::vector<Notice> notices;

  static Journal& of(doca_data data) { return *static_cast<Journal*>(data.ptr); }

  static void on_command(doca_sta_qp_handle* qp, doca_data data, const uint8_t* command,
                         uint8_t* payload, uint32_t length, bool valid, doca_data token) {
    of(data).passed.push_back({qp, command, payload, length, valid, token});
  }

  static void on_transport_error(const doca_sta_event_transport_err* event, doca_data data) {
    TransportError& seen = of(data).transport_errors.emplace_back();
    EXPECT_OK(doca_sta_event_transport_err_get_qp_handle(event, &seen.qp));
    EXPECT_OK(doca_sta_event_transport_err_get_operation(event, &seen.operation));
    EXPECT_OK(doca_sta_event_transport_err_get_syndrome(event, &seen.syndrome));
    EXPECT_OK(doca_sta_event_transport_err_get_vendor_syndrome(event, &seen.vendor_syndrome));
  }

  static void on_timeout(const doca_sta_event_be_timeout* event, doca_data data) {
    Timeout& seen = of(data).timeouts.emplace_back();
    EXPECT_OK(doca_sta_event_be_timeout_get_be_handle(event, &seen.back_end));
    EXPECT_OK(doca_sta_event_be_timeout_get_be_queue_handle(event, &seen.queue));
  }

  static void on_unit_error(const doca_sta_event_eu_err* event, doca_data data) {
    UnitError& seen = of(data).unit_errors.emplace_back();
    EXPECT_OK(doca_sta_event_eu_err_is_fatal_error(event, &seen.fatal));
    EXPECT_EQ(doca_sta_event_eu_err_get_eu_handle(event, &seen.unit),
              seen.fatal ? DOCA_ERROR_NOT_FOUND : DOCA_SUCCESS);
  }

  static void on_notice(const doca_sta_event_cqe_notify* event, doca_data data) {
    Notice& seen = of(data).notices.emplace_back();
    EXPECT_OK(doca_sta_event_cqe_notify_get_cqe_notify_type(event, &seen.type));
    EXPECT_OK(doca_sta_event_cqe_notify_get_cqe(event, seen.reply.bytes.data()));
    EXPECT_OK(doca_sta_event_cqe_notify_get_subsystem_handle(event, &seen.subsystem));
    EXPECT_OK(doca_sta_event_cqe_notify_get_qp_handle(event, &seen.qp));
    EXPECT_OK(doca_sta_event_cqe_notify_get_param_err_location(event, &seen.location));
    EXPECT_OK(doca_sta_event_cqe_notify_get_capsule_params(event, &seen.opcode, &seen.id,
                                                           &seen.nsid, &seen.lba));
  }
};

using Counts = std::map<std::string, uint64_t>;

/// `get` is one of the functions that give counters.
template <class Get, class... Handles>
Counts counts_from(Get get, Handles... handles) {
  const doca_sta_eu_ctr_entry* entries = nullptr;
  uint16_t count = 0;
  EXPECT_OK(get(handles..., &entries, &count));
  Counts counts;
  for (uint16_t i = 0; i < count; ++i) counts[entries[i].name] = *entries[i].val;
  return counts;
}

}  // namespace softdpu::test
