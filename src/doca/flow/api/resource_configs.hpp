// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/members.hpp"
#include "doca/flow/pipes/port.hpp"

/// Resources, from a program's structs and ids. They throw Failure.
namespace softdpu::flow {

/// Needs the hub's lock.
std::shared_ptr<Resource> shared_resource(Port& port, ResourceType type, uint32_t id);

Meter meter_of(const doca_flow_resource_meter_cfg& config);
wire::Rss rss_of(const doca_flow_resource_rss_cfg& config, const wire::RssKey& key);
Resource resource_of(ResourceType type, const doca_flow_shared_resource_cfg& config,
                     const Pipeline& pipeline);

}  // namespace softdpu::flow
