// SPDX-License-Identifier: Apache-2.0
// What a program sets on a worker context before it starts.

#include "doca/urom/worker.hpp"

namespace softdpu::urom {

std::shared_ptr<Session> Worker::service_session() const {
  const Pin<Service> service = service_.pin();
  return service ? service->session() : nullptr;
}

Status Worker::set_service(Service& service) {
  SOFTDPU_TRY(require_idle());
  service_ = service;
  return {};
}

Status Worker::set_id(uint64_t id) {
  SOFTDPU_TRY(require_idle());
  wanted_.id = granted_.id = id;
  return {};
}

Status Worker::set_group(uint32_t group) {
  SOFTDPU_TRY(require_idle());
  wanted_.group = granted_.group = group;
  return {};
}

Status Worker::set_plugins(uint64_t mask) {
  SOFTDPU_TRY(require_idle());
  if (mask == 0) return misuse(rules::urom_plugin_is_known, "the mask of plugins is 0");
  if (const auto session = service_session()) SOFTDPU_TRY(session->require_plugins(mask));
  wanted_.plugins = mask;
  return {};
}

Status Worker::set_cpus(const doca_cpu_set_t& set) {
  SOFTDPU_TRY(require_idle());
  std::vector<uint32_t> cpus;
  for (int cpu = 0; cpu < UCS_CPU_SETSIZE; ++cpu) {
    if (doca_cpu_is_set(cpu, &set)) cpus.push_back(cpu);
  }
  if (cpus.empty()) return misuse(rules::urom_setting_is_valid, "the set of CPUs is empty");
  if (const auto session = service_session()) SOFTDPU_TRY(session->require_cpus(cpus));
  wanted_.cpus = std::move(cpus);
  return {};
}

Status Worker::set_max_tasks(uint32_t count) {
  SOFTDPU_TRY(require_idle());
  if (!std::has_single_bit(count)) {
    return misuse(rules::urom_setting_is_valid, "{} tasks is not a power of two", count);
  }
  max_tasks_ = count;
  return {};
}

Status Worker::set_environment(api::Required<char* const*> entries, size_t count) {
  SOFTDPU_TRY(require_idle());
  constexpr size_t most = 4096;
  if (count == 0 || count > most) {
    return misuse(rules::urom_setting_is_valid, "the count is {}, and not from 1 to {}", count,
                  most);
  }
  std::vector<std::string> environment;
  for (const char* given : std::span(entries.pointer, count)) {
    if (!given) return misuse(rules::argument_not_null, "env[{}] is NULL", environment.size());
    const std::string_view entry = given;
    if (entry.starts_with('=') || entry.find('=') == std::string_view::npos ||
        entry.find(' ') != std::string_view::npos) {
      return misuse(rules::urom_setting_is_valid, "\"{}\" is not NAME=value with no spaces", entry);
    }
    environment.emplace_back(entry);
  }
  wanted_.environment = std::move(environment);
  return {};
}

}  // namespace softdpu::urom
