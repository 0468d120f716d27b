// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/resource_configs.hpp"

#include "doca/flow/api/crypto_steps.hpp"
#include "doca/flow/api/forwards.hpp"
#include "doca/flow/api/new_headers.hpp"

namespace softdpu::flow {
namespace {

std::shared_ptr<const Mirror> mirror_of(const doca_flow_resource_mirror_cfg& config,
                                        const Pipeline& pipeline) {
  require_within("the number of targets", config.nr_targets, 1, 254);
  if (!config.target || pipeline.ports.empty())
    refuse(rules::flow_value_is_valid, "a mirror needs an array of targets, and a started port");
  Port& port = *pipeline.ports.front();  // a mirror is the library's, so any will do
  Mirror mirror{{}, forward_of(port, &config.fwd)};
  for (const doca_flow_mirror_target& target : std::span(config.target, config.nr_targets)) {
    const doca_flow_resource_encap_cfg encap{true, target.encap};
    mirror.targets.push_back(
        {target.has_encap ? std::optional(headers_of(encap, encap)) : std::nullopt,
         forward_of(port, &target.fwd)});
  }
  return std::make_shared<const Mirror>(std::move(mirror));
}

}  // namespace

std::shared_ptr<Resource> shared_resource(Port& port, ResourceType type, uint32_t id) {
  ResourcePool& pool = port.shared_pool(type);
  const ResourcePool::Item* const item =
      port.pipeline.has_port_resources ? pool.find(id) : pool.claim(id);
  if (!item || (type != ResourceType::counter && !item->resource->is_configured))
    refuse(rules::flow_value_is_valid, "the shared {} {} {}",
           resource_names[static_cast<size_t>(type)], id,
           item ? "has not been set up" : "does not exist");
  return item->resource;
}

Meter meter_of(const doca_flow_resource_meter_cfg& config) {
  const auto bucket = [](uint64_t rate, uint64_t size) {
    return Meter::Bucket{static_cast<double>(rate), static_cast<double>(size)};
  };
  const bool has_peak = config.alg == DOCA_FLOW_METER_ALGORITHM_TYPE_RFC2698;
  const Meter::Bucket second = has_peak ? bucket(config.rfc2698.pir, config.rfc2698.pbs)
                               : config.alg == DOCA_FLOW_METER_ALGORITHM_TYPE_RFC4115
                                   ? bucket(config.rfc4115.eir, config.rfc4115.ebs)
                                   : bucket(0, config.rfc2697.ebs);
  return Meter({bucket(config.cir, config.cbs), second, has_peak,
                config.limit_type == DOCA_FLOW_METER_LIMIT_TYPE_PACKETS,
                config.color_mode == DOCA_FLOW_METER_COLOR_MODE_AWARE});
}

wire::Rss rss_of(const doca_flow_resource_rss_cfg& config, const wire::RssKey& key) {
  if (!config.queues_array || config.nr_queues < 1 || config.nr_queues > UINT16_MAX)
    refuse(rules::flow_value_is_valid, "RSS has {} queues{}", config.nr_queues,
           config.queues_array ? "" : ", and a NULL array");
  const uint32_t flags = config.outer_flags != 0 ? config.outer_flags : config.inner_flags;
  const auto ends = [flags](uint32_t both, uint32_t source) {
    return flags & both ? wire::Rss::both : static_cast<wire::Rss::Ends>(flags / source & 3);
  };
  return {{config.queues_array, config.queues_array + config.nr_queues},
          config.outer_flags != 0 ? wire::Layer::outer : wire::Layer::inner,
          ends(DOCA_FLOW_RSS_IPV4, DOCA_FLOW_RSS_IPV4_SRC),
          ends(DOCA_FLOW_RSS_IPV6, DOCA_FLOW_RSS_IPV6_SRC),
          ends(DOCA_FLOW_RSS_UDP, DOCA_FLOW_RSS_UDP_SRC),
          ends(DOCA_FLOW_RSS_TCP, DOCA_FLOW_RSS_TCP_SRC),
          (flags & DOCA_FLOW_RSS_ESP) != 0,
          config.rss_hash_func == DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ,
          key};
}

Resource resource_of(ResourceType type, const doca_flow_shared_resource_cfg& config,
                     const Pipeline& pipeline) {
  switch (type) {
    case ResourceType::meter: return {.meter = meter_of(config.meter_cfg)};
    case ResourceType::rss: return {.rss = rss_of(config.rss_cfg, pipeline.rss_key)};
    case ResourceType::encap: return {.headers = headers_of(config.encap_cfg, config.encap_cfg)};
    case ResourceType::decap: return {.headers = headers_of(config.decap_cfg, config.decap_cfg)};
    case ResourceType::ipsec_sa: return resource_of(config.ipsec_sa_cfg);
    case ResourceType::psp: return resource_of(config.psp_cfg);
    case ResourceType::mirror: return {.mirror = mirror_of(config.removed_mirror_cfg, pipeline)};
    case ResourceType::counter: break;
  }
  return {};
}

}  // namespace softdpu::flow
