// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/urom/exchange.hpp"

/// The members of the domains that this worker is in. Plugins may look them up from any thread.
namespace softdpu::urom::lookups {

/// Fills in the context's domain_iface.
void offer_to(urom_worker_ctx& context, const std::string& plugin_name);

/// Where domains have a member id in common, the one that was added last answers.
void add_domain(LinkId domain, const std::vector<Member>& members);
void remove_domain(LinkId domain);

}  // namespace softdpu::urom::lookups
