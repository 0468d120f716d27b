// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/settings.hpp"
#include "doca/flow/pipes/show.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using PortConfig = Config<PortSettings>;

wire::ProgramState state_of(const doca_flow_port_operation_state& state) {
  require_within("the state", number_in(state), 0, DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED);
  return state == DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED
             ? wire::ProgramState::unconnected
             : static_cast<wire::ProgramState>(state);
}

const Port* switch_of(const StartedPort* port) {
  const Pipeline& pipeline = Library::get().settings.pipeline;
  const Lock lock(pipes_mutex());
  return !pipeline.is_switch      ? nullptr
         : port                   ? &port->manager
         : pipeline.ports.empty() ? nullptr
                                  : pipeline.ports.front();
}

}  // namespace

doca_error_t doca_flow_port_cfg_create(doca_flow_port_cfg** cfg) {
  return api::get(__func__, cfg, PortConfig::create);
}

doca_error_t doca_flow_port_cfg_destroy(doca_flow_port_cfg* cfg) {
  return api::destroy<PortConfig>(__func__, cfg);
}

doca_error_t doca_flow_port_cfg_set_port_id(doca_flow_port_cfg* cfg, uint16_t port_id) {
  return set(__func__, cfg, &PortSettings::id, port_id);
}

doca_error_t doca_flow_port_cfg_set_dev(doca_flow_port_cfg* cfg, doca_dev* dev) {
  return api::call(
      __func__, [](PortConfig& config, core::Device* device) { config.device = device; }, cfg, dev);
}

doca_error_t doca_flow_port_cfg_set_dev_rep(doca_flow_port_cfg* cfg, doca_dev_rep* dev) {
  return api::call(
      __func__,
      [](PortConfig& config, core::Representor* representor) { config.representor = representor; },
      cfg, dev);
}

doca_error_t doca_flow_port_cfg_set_devargs(doca_flow_port_cfg* cfg, const char* devargs) {
  return api::call(
      __func__, [](PortConfig&, std::string_view) {}, cfg, devargs);
}

doca_error_t doca_flow_port_cfg_set_priv_data_size(doca_flow_port_cfg* cfg,
                                                   uint16_t priv_data_size) {
  return set(__func__, cfg, &PortSettings::private_size, priv_data_size);
}

doca_error_t doca_flow_port_cfg_set_actions_mem_size(doca_flow_port_cfg* cfg, uint32_t size) {
  return configure<PortSettings>(__func__, cfg, [size](PortSettings&) {
    if (size != 0 && (size < 64 || !std::has_single_bit(size)))
      refuse(rules::flow_value_is_valid,
             "the memory for actions is {} bytes, but must be a power of two from 64", size);
  });
}

doca_error_t doca_flow_port_cfg_set_nr_resources(doca_flow_port_cfg* cfg, doca_flow_resource type,
                                                 uint32_t nr_resources) {
  return configure<PortSettings>(__func__, cfg, [&](PortSettings& settings) {
    settings.resources[resource_type(type, Release::latest)].capacity = nr_resources;
  });
}

doca_error_t doca_flow_port_cfg_set_rss_cfg(doca_flow_port_cfg* cfg,
                                            const doca_flow_resource_rss_cfg* rss_cfg) {
  return api::call(
      __func__,
      [](PortConfig& config, const doca_flow_resource_rss_cfg& rss) {
        config.rss = rss_of(rss, {});
      },
      cfg, rss_cfg);
}

doca_error_t doca_flow_port_cfg_set_operation_state(doca_flow_port_cfg* cfg,
                                                    doca_flow_port_operation_state state) {
  return configure<PortSettings>(__func__, cfg,
                                 [&](PortSettings& settings) { settings.state = state_of(state); });
}

doca_error_t doca_flow_port_cfg_set_ipsec_sn_offload_disable(doca_flow_port_cfg* cfg) {
  return set(__func__, cfg, &PortSettings::numbers_esp, false);
}

doca_error_t doca_flow_port_cfg_set_service_threads_core(doca_flow_port_cfg* cfg, uint32_t) {
  return accept<PortSettings>(__func__, cfg);
}

doca_error_t doca_flow_port_cfg_set_service_threads_cycle(doca_flow_port_cfg* cfg, uint32_t) {
  return accept<PortSettings>(__func__, cfg);
}

doca_error_t doca_flow_port_start(const doca_flow_port_cfg* cfg, doca_flow_port** port) {
  return api::get(
      __func__, port, [](const PortConfig& config) { return Library::get().start_port(config); },
      cfg);
}

doca_error_t doca_flow_port_stop(doca_flow_port* port) {
  return api::call(
      __func__, [](StartedPort& found) { found.library.stop_port(found); }, port);
}

doca_error_t doca_flow_port_pair(doca_flow_port* port, doca_flow_port* pair_port) {
  const auto pair = [](StartedPort& from, StartedPort& to) {
    const Lock lock(pipes_mutex());
    from.paired.push_back(to.id);
    if (from.library.settings.release == Release::v3_0) to.paired.push_back(from.id);
  };
  return api::call(__func__, pair, port, pair_port);
}

doca_flow_port* doca_flow_port_switch_get(const doca_flow_port* port) {
  return api::value<doca_flow_port*>(__func__, nullptr, switch_of, port);
}

uint8_t* doca_flow_port_priv_data(doca_flow_port* port) {
  return api::value<uint8_t*>(
      __func__, nullptr, [](StartedPort& found) { return found.private_data.data(); }, port);
}

doca_error_t doca_flow_port_operation_state_modify(doca_flow_port* port,
                                                   doca_flow_port_operation_state state) {
  return api::call(
      __func__, [&state](StartedPort& found) { found.change_state(state_of(state)); }, port);
}

doca_error_t doca_flow_port_update_default_miss(doca_flow_port* port,
                                                doca_flow_port_default_miss miss, bool) {
  const auto update = [&miss](StartedPort& found) {
    require_within("the default miss", number_in(miss), 0, DOCA_FLOW_PORT_DEFAULT_MISS_DROP);
    const Lock lock(pipes_mutex());
    found.manager.default_miss = static_cast<Port::DefaultMiss>(miss);
  };
  return api::call(__func__, update, port);
}

void doca_flow_port_pipes_flush(doca_flow_port* port) {
  if (port) api::call(__func__, &StartedPort::flush_pipes, port);
}

void doca_flow_port_pipes_dump(doca_flow_port* port, FILE* f) {
  const auto dump = [](const StartedPort& found, api::Required<FILE*> file) {
    std::string text;
    {
      const Lock lock(pipes_mutex());
      for (const auto& pipe : found.manager.pipes()) text += pipe_table(*pipe, SIZE_MAX);
    }
    std::fputs(text.c_str(), file);
  };
  api::call(__func__, dump, port, f);
}
