// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/session.hpp"

#include <set>

#include "doca/urom/rules.hpp"

namespace softdpu::urom {

Status Session::require_plugins(uint64_t mask) const {
  for (const auto& plugin : facts.catalog.plugins) mask &= ~plugin.id;
  if (mask == 0) return {};
  return misuse(rules::urom_plugin_is_known, "no plugin has an id in {:#x}; the daemon has {}",
                mask, plugin_names(UINT64_MAX));
}

Status Session::require_cpus(const std::vector<uint32_t>& cpus) const {
  if (cpus.empty() || cpus.back() < facts.catalog.cpus) return {};
  return misuse(rules::urom_setting_is_valid, "the set has CPU {}; the service has CPUs 0 to {}",
                cpus.back(), facts.catalog.cpus - 1);
}

std::string Session::plugin_names(uint64_t mask) const {
  std::string names;
  for (const auto& plugin : facts.catalog.plugins) {
    if ((plugin.id & mask) == 0) continue;
    names += fmt::format("{}{:#x} ({})", names.empty() ? "" : ", ", plugin.id, plugin.plugin_name);
  }
  return names.empty() ? "none" : names;
}

Status Session::take_seat(const Object& context, uint64_t worker_id) {
  const Lock lock(mutex_);
  seats_[context.handle()] = worker_id;
  std::set<uint64_t> named;
  size_t workers = 0;
  for (const auto& [holder, id] : seats_) {
    workers += id == DOCA_UROM_WORKER_ID_ANY || named.insert(id).second;
  }
  if (workers <= facts.max_workers) return {};
  seats_.erase(context.handle());
  return misuse(rules::urom_workers_fit, "the service of {} has its {} workers", context.name(),
                facts.max_workers);
}

void Session::name_seat(const Object& context, uint64_t worker_id) {
  const Lock lock(mutex_);
  seats_[context.handle()] = worker_id;
}

void Session::leave_seat(const Object& context) {
  const Lock lock(mutex_);
  seats_.erase(context.handle());
}

}  // namespace softdpu::urom
