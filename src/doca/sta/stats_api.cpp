// SPDX-License-Identifier: Apache-2.0
// doca_sta_stats.h.

#include "doca/sta/main_context.hpp"
#include "doca/sta/rules.hpp"

using namespace softdpu;
using namespace softdpu::sta;

namespace {

using Entries = const doca_sta_eu_ctr_entry*;

/// In the order of their ids.
std::vector<ExecutionUnit*> units_of(Topology& topology) {
  std::vector<ExecutionUnit*> units{&topology.drive_unit};
  for (Port& port : topology.ports) units.insert(units.end(), {&port.receiver, &port.transmitter});
  return units;
}

void show_counters(Engine& engine, Counters& counters, Entries& entries, uint16_t& count) {
  const Engine::Access state = engine.read();
  counters.show(entries, count);
}

void list_connected(const ExecutionUnit& unit, doca_sta_qp_handle** out, uint16_t& count) {
  const uint32_t room = out && count != 0 ? count : limits::qps_per_device;
  count = 0;
  if (unit.type != DOCA_STA_EU_COMP) return;
  const Engine::Access state = unit.engine.read();
  for (const Connection* connection : state->topology.ports[unit.port].connections) {
    if (!connection || !connection->is_connected() || count == room) continue;
    if (out) out[count] = connection->handle_as<doca_sta_qp_handle*>();
    ++count;
  }
}

}  // namespace

extern "C" {

doca_error_t doca_sta_get_eu_handle(const doca_sta* sta, doca_sta_eu_handle** eu_handle_arr,
                                    uint32_t* arr_size) {
  const auto body = [](const MainContext& context, api::Required<doca_sta_eu_handle**> out) {
    const auto units = units_of(context.sta_engine().read()->topology);
    for (size_t i = 0; i < units.size(); ++i)
      out.pointer[i] = units[i]->handle_as<doca_sta_eu_handle*>();
    return units.size();
  };
  return api::get(__func__, arr_size, body, sta, eu_handle_arr);
}

doca_error_t doca_sta_get_eu_name(const doca_sta_eu_handle* eu_handle, const char** name) {
  return api::get(
      __func__, name, [](const ExecutionUnit& unit) { return unit.label.c_str(); }, eu_handle);
}

doca_error_t doca_sta_get_eu_type(const doca_sta_eu_handle* eu_handle, dpa_sta_eu_type* type) {
  return api::get(__func__, type, &ExecutionUnit::type, eu_handle);
}

doca_error_t doca_sta_get_eu_id(const doca_sta_eu_handle* eu_handle, uint16_t* eu_id) {
  return api::get(__func__, eu_id, &ExecutionUnit::id, eu_handle);
}

doca_error_t doca_sta_get_eu_port(const doca_sta_eu_handle* eu_handle, uint16_t* port) {
  return api::get(__func__, port, &ExecutionUnit::port, eu_handle);
}

doca_error_t doca_sta_get_eu_state(const doca_sta_eu_handle* eu_handle, dpa_sta_eu_state* state) {
  const auto body = [](const ExecutionUnit& unit) {
    const Engine::Access engine = unit.engine.read();
    return engine->failed && engine->phase == DOCA_STA_EU_STATE_STARTED
               ? DOCA_STA_EU_STATE_SUSPENDED
               : engine->phase;
  };
  return api::get(__func__, state, body, eu_handle);
}

doca_error_t doca_sta_get_eu_connect_qp_stats(doca_sta_eu_handle* eu_handle,
                                              doca_sta_qp_handle** arr, uint16_t* arr_size) {
  return api::call(__func__, &list_connected, eu_handle, arr, arr_size);
}

doca_error_t doca_sta_get_eu_stats(doca_sta_eu_handle* eu_handle,
                                   const doca_sta_eu_ctr_entry** entries, uint16_t* num_entries) {
  const auto body = [](ExecutionUnit& unit, Entries& out, uint16_t& count) {
    show_counters(unit.engine, unit.counters, out, count);
  };
  return api::call(__func__, body, eu_handle, entries, num_entries);
}

doca_error_t doca_sta_eu_reset_stats_handle(doca_sta_eu_handle* eu_handle) {
  const auto body = [](ExecutionUnit& unit) {
    const Engine::Access state = unit.engine.read();
    unit.counters.reset();
  };
  return api::call(__func__, body, eu_handle);
}

doca_error_t doca_sta_eu_reset_stats_type(doca_sta* sta, dpa_sta_eu_type eu_type) {
  const auto body = [](const MainContext& context, uint32_t type) -> Status {
    if (type == DOCA_STA_EU_TYPE_UNKNOWN || type > DOCA_STA_EU_MAX)
      return misuse(rules::sta_value_is_valid, "{} is no type of EU", type);
    const Engine::Access state = context.sta_engine().read();
    for (ExecutionUnit* unit : units_of(state->topology)) {
      if (type == DOCA_STA_EU_MAX || type == unit->type) unit->counters.reset();
    }
    return {};
  };
  return api::call(__func__, body, sta, static_cast<uint32_t>(eu_type));
}

doca_error_t doca_sta_get_be_queue_stats(doca_sta_be_handle* be_handle,
                                         doca_sta_be_q_handle* be_q_handle,
                                         const doca_sta_eu_ctr_entry** entries,
                                         uint16_t* num_entries) {
  const auto body = [](const BackEnd& back_end, BackEndQueue& queue, Entries& out,
                       uint16_t& count) -> Status {
    SOFTDPU_TRY(require_same(queue, queue.back_end, back_end));
    show_counters(back_end.context.sta_engine(), queue.counters, out, count);
    return {};
  };
  return api::call(__func__, body, be_handle, be_q_handle, entries, num_entries);
}

doca_error_t doca_sta_get_be_queue_mapping_info(const doca_sta_be_q_handle* be_q_handle,
                                                const doca_sta_eu_ctr_entry** entries,
                                                uint16_t* num_entries) {
  const auto body = [](BackEndQueue& queue, Entries& out, uint16_t& count) {
    show_counters(queue.back_end.context.sta_engine(), queue.mapping, out, count);
  };
  return api::call(__func__, body, be_q_handle, entries, num_entries);
}

doca_error_t doca_sta_get_ns_stats(doca_sta_subs_handle* subs_handle, doca_sta_ns_handle* ns_handle,
                                   const doca_sta_eu_ctr_entry** entries, uint16_t* num_entries) {
  const auto body = [](const Subsystem& subsystem, Namespace& space, Entries& out,
                       uint16_t& count) -> Status {
    SOFTDPU_TRY(require_same(space, space.subsystem, subsystem));
    show_counters(subsystem.context.sta_engine(), space.counters, out, count);
    return {};
  };
  return api::call(__func__, body, subs_handle, ns_handle, entries, num_entries);
}

}  // extern "C"
