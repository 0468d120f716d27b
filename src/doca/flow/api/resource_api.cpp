// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/settings.hpp"
#include "doca/flow/crypto/esp.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using Ids = api::Required<uint32_t*>;
using Results = api::Required<doca_flow_resource_query*>;

doca_flow_resource_query result_of(const Tally& tally) {
  return {.counter = {tally.bytes, tally.frames}};
}

/// The port's, or with null the library's. Needs the lock.
ResourcePool& shared_pool(const StartedPort* port, ResourceType type) {
  Pipeline& pipeline = Library::get().settings.pipeline;
  if (pipeline.has_port_resources != (port != nullptr))
    refuse(rules::flow_value_is_valid, "this call is not for the resource mode {}",
           port ? "SYSTEM" : "PORT");
  return port ? port->home().resources[type] : pipeline.shared[type];
}

/// Needs the lock.
ResourcePool::Item& shared_item(const StartedPort* port, ResourceType type, uint32_t id) {
  ResourcePool& pool = shared_pool(port, type);
  ResourcePool::Item* const item = port ? pool.find(id) : pool.claim(id);
  if (!item)
    refuse(rules::flow_value_is_valid, "the shared {} {} does not exist",
           resource_names[static_cast<size_t>(type)], id);
  return *item;
}

/// Under 3.2, programs whose ports have the resources still make some of the library's calls.
bool mixes_modes() {
  const LibrarySettings& settings = Library::get().settings;
  return settings.release == Release::v3_2 && settings.pipeline.has_port_resources;
}

Status ignored_in_port_mode() {
  warn(misuse(rules::flow_resources_suffice,
              "the library's shared resources do nothing in the resource mode PORT"));
  return {};
}

void set_up(const StartedPort* port, ResourceType type, uint32_t id,
            const doca_flow_shared_resource_cfg& config) {
  const Lock lock(pipes_mutex());
  Resource& resource = *shared_item(port, type, id).resource;
  const Tally tally = resource.tally;
  resource = resource_of(type, config, Library::get().settings.pipeline);
  resource.tally = tally;
  resource.is_configured = true;
}

/// Needs the lock.
SecurityAssociation& association(const StartedPort* port, uint32_t id) {
  const Resource& resource = *shared_item(port, ResourceType::ipsec_sa, id).resource;
  if (!resource.esp) refuse(rules::flow_value_is_valid, "the SA {} has not been set up", id);
  return *resource.esp;
}

void set_sequence_number(const StartedPort* port, uint32_t id, uint64_t number) {
  const Lock lock(pipes_mutex());
  association(port, id).set_number(number);
}

void query(const StartedPort* port, ResourceType type, std::span<const uint32_t> ids,
           doca_flow_resource_query* results) {
  if (type != ResourceType::counter && type != ResourceType::ipsec_sa)
    refuse(rules::flow_feature_exists, "softdpu can query only counters and SAs");
  const Lock lock(pipes_mutex());
  const std::vector<Port*>& ports = Library::get().settings.pipeline.ports;
  if (!port && mixes_modes() && !ports.empty()) port = static_cast<StartedPort*>(ports.front());
  for (const uint32_t id : ids)
    *results++ = type == ResourceType::counter
                     ? result_of(shared_item(port, type, id).resource->tally)
                     : doca_flow_resource_query{.ipsec_sa = {association(port, id).number()}};
}

Status query_entry(const Entry& entry, Results results) {
  const Lock lock(pipes_mutex());
  const Program& program = *entry.behaviour.program;
  doca_flow_resource_query* next = results;
  if (program.has_own_tally) *next++ = result_of(entry.tally);
  for (const Step& each : program.steps) {
    if (const auto* count = std::get_if<step::Count>(&each))
      *next++ = result_of(count->counter->tally);
  }
  return next != results ? Status{}
                         : misuse(rules::flow_value_is_valid, "the entries of {} have no counter",
                                  entry.group.pipe.title());
}

Result<doca_flow_resource_query> query_miss(const Pipe& pipe) {
  if (!pipe.shape.counts_misses)
    return misuse(rules::flow_value_is_valid, "{} has no miss counter", pipe.title());
  const Lock lock(pipes_mutex());
  return result_of(pipe.missed);
}

}  // namespace

doca_error_t doca_flow_resource_query_entry(doca_flow_pipe_entry* entry,
                                            doca_flow_resource_query* query_stats) {
  return api::call(__func__, query_entry, entry, query_stats);
}

doca_error_t doca_flow_resource_query_pipe_miss(doca_flow_pipe* pipe,
                                                doca_flow_resource_query* query_stats) {
  return api::get(__func__, query_stats, query_miss, pipe);
}

doca_error_t doca_flow_shared_resource_set_cfg(doca_flow_shared_resource_type type, uint32_t id,
                                               doca_flow_shared_resource_cfg* cfg) {
  return api::call(
      __func__,
      [&](doca_flow_shared_resource_cfg& config) {
        if (mixes_modes()) return ignored_in_port_mode();
        set_up(nullptr, resource_type(type), id, config);
        return Status{};
      },
      cfg);
}

doca_error_t doca_flow_shared_resources_bind(doca_flow_shared_resource_type type,
                                             uint32_t* res_array, uint32_t res_array_len,
                                             void* bindable_obj) {
  const auto bind = [&](Ids ids) -> Status {
    if (mixes_modes()) return ignored_in_port_mode();
    const Handle owner = handles::of_readable(bindable_obj);  // a port's comes back as it is
    if (bindable_obj && !handles::find<Pipe>(owner) && !handles::find<Port>(owner))
      return handles::explain(owner, Port::kind);
    const Lock lock(pipes_mutex());
    for (const uint32_t id : std::span(ids.pointer, res_array_len))
      shared_item(nullptr, resource_type(type), id).bound_to = owner;
    return {};
  };
  return api::call(__func__, bind, res_array);
}

doca_error_t doca_flow_shared_resources_query(doca_flow_shared_resource_type type,
                                              uint32_t* res_array,
                                              doca_flow_resource_query* query_results_array,
                                              uint32_t array_len) {
  return api::call(
      __func__,
      [&](Ids ids, Results results) {
        query(nullptr, resource_type(type), {ids.pointer, array_len}, results);
      },
      res_array, query_results_array);
}

int doca_flow_crypto_ipsec_resource_handle(doca_flow_port* port, uint64_t, uint32_t) {
  return api::value(
      __func__, -1, [](const StartedPort&) { return -1; }, port);
}

doca_error_t doca_flow_crypto_ipsec_update_sn(uint32_t shared_res_id, uint64_t sequence_number) {
  return api::call(__func__, [=] { set_sequence_number(nullptr, shared_res_id, sequence_number); });
}

doca_error_t doca_flow_port_crypto_ipsec_update_sn(doca_flow_port* port, uint32_t shared_res_id,
                                                   uint64_t sequence_number) {
  return api::call(
      __func__,
      [=](const StartedPort& found) {
        set_sequence_number(&found, shared_res_id, sequence_number);
      },
      port);
}

doca_error_t doca_flow_port_shared_resource_get(doca_flow_port* port,
                                                doca_flow_shared_resource_type type, uint32_t* id) {
  const auto take = [&type](const StartedPort& found) {
    const Lock lock(pipes_mutex());
    return shared_pool(&found, resource_type(type)).take();
  };
  return api::get(__func__, id, take, port);
}

doca_error_t doca_flow_port_shared_resource_put(doca_flow_port* port,
                                                doca_flow_shared_resource_type type, uint32_t id) {
  const auto put = [&](const StartedPort& found) {
    const Lock lock(pipes_mutex());
    shared_item(&found, resource_type(type), id);
    found.home().resources[resource_type(type)].items.erase(id);
  };
  return api::call(__func__, put, port);
}

doca_error_t doca_flow_port_shared_resource_set_cfg(doca_flow_port* port,
                                                    doca_flow_shared_resource_type type,
                                                    uint32_t id,
                                                    doca_flow_shared_resource_cfg* cfg) {
  return api::call(
      __func__,
      [&](const StartedPort& found, doca_flow_shared_resource_cfg& config) {
        set_up(&found, resource_type(type), id, config);
      },
      port, cfg);
}

doca_error_t doca_flow_port_shared_resources_query(doca_flow_port* port,
                                                   doca_flow_shared_resource_type type,
                                                   uint32_t* res_array,
                                                   doca_flow_resource_query* query_results_array,
                                                   uint32_t array_len) {
  return api::call(
      __func__,
      [&](const StartedPort& found, Ids ids, Results results) {
        query(&found, resource_type(type), {ids.pointer, array_len}, results);
      },
      port, res_array, query_results_array);
}
