// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/controller.hpp"
#include "nvme/target/pages.hpp"

namespace softdpu::nvmf::target {
namespace {

/// A host that is not allowed sees no entry.
Page discovery_log(const Subsystem& subsystem, const std::string& host_nqn, const Address& port) {
  const uint64_t generation = 1, records = subsystem.admits(host_nqn) ? 1 : 0;
  Page page = page_of(std::array{generation, records});
  page.resize(sizeof(nvmf_discovery_log));
  if (records == 0) return page;

  nvmf_disc_log_entry entry{};
  entry.trtype = NVMF_TRTYPE_RDMA;
  entry.adrfam = port.is_ipv6() ? NVMF_ADDR_FAMILY_IP6 : NVMF_ADDR_FAMILY_IP4;
  entry.subtype = NVME_NQN_NVME;
  entry.portid = 1;
  entry.cntlid = any_controller;
  entry.asqsz = subsystem.limits.queues.admin_entries;
  set_text(entry.trsvcid, std::to_string(port.port()), ' ');
  set_text(entry.subnqn, subsystem.nqn, '\0');
  set_text(entry.traddr, port.host(), ' ');
  entry.tsas.rdma.qptype = NVMF_RDMA_QPTYPE_CONNECTED;
  entry.tsas.rdma.prtype = NVMF_RDMA_PRTYPE_NOT_SPECIFIED;
  entry.tsas.rdma.cms = NVMF_RDMA_CMS_RDMA_CM;
  append(page, entry);
  return page;
}

Reply health_log(const Subsystem& subsystem, uint32_t nsid) {
  const bool is_for_all = nsid == NVME_NSID_ALL || nsid == NVME_NSID_NONE;
  if (!is_for_all && !subsystem.find(nsid)) return {Status::invalid_namespace};
  Traffic total{};
  for (const Namespace& space : subsystem.namespaces) {
    if (!is_for_all && space.id != nsid) continue;
    const Traffic traffic = subsystem.traffic(space.id);
    total.reads += traffic.reads;
    total.writes += traffic.writes;
    total.read_bytes += traffic.read_bytes;
    total.written_bytes += traffic.written_bytes;
  }
  constexpr uint64_t data_unit = 512'000;
  nvme_smart_log page{.avail_spare = 100};
  set_wide(page.data_units_read, (total.read_bytes + data_unit - 1) / data_unit);
  set_wide(page.data_units_written, (total.written_bytes + data_unit - 1) / data_unit);
  set_wide(page.host_reads, total.reads);
  set_wide(page.host_writes, total.writes);
  return {.data = page_of(page)};
}

Page firmware_log() {
  nvme_firmware_slot page{.afi = 1};
  set_text(page.frs[0], firmware_revision, ' ');
  return page_of(page);
}

Page effects_log() {
  nvme_cmd_effects_log page{};
  for (const auto opcode :
       {nvme_admin_get_log_page, nvme_admin_identify, nvme_admin_abort_cmd, nvme_admin_set_features,
        nvme_admin_get_features, nvme_admin_async_event, nvme_admin_keep_alive}) {
    page.acs[opcode] = NVME_CMD_EFFECTS_CSUPP;
  }
  page.iocs[nvme_cmd_read] = page.iocs[nvme_cmd_flush] = NVME_CMD_EFFECTS_CSUPP;
  for (const auto opcode : {nvme_cmd_write, nvme_cmd_write_zeroes, nvme_cmd_dsm}) {
    page.iocs[opcode] = NVME_CMD_EFFECTS_CSUPP | NVME_CMD_EFFECTS_LBCC;
  }
  return page_of(page);
}

Reply subsystem_log(const Subsystem& subsystem, uint8_t id, uint32_t nsid) {
  switch (id) {
    // No status has the bit that promises an entry in the first, and no namespace ever changes.
    case NVME_LOG_LID_ERROR: return {.data = page_of(nvme_error_log_page{})};
    case NVME_LOG_LID_CHANGED_NS: return {.data = page_of(nvme_ns_list{})};
    case NVME_LOG_LID_SMART: return health_log(subsystem, nsid);
    case NVME_LOG_LID_FW_SLOT: return {.data = firmware_log()};
    case NVME_LOG_LID_CMD_EFFECTS: return {.data = effects_log()};
    default: return {Status::invalid_log_page};
  }
}

}  // namespace

Reply Controller::log_page(const Command& command) const {
  const uint8_t id = command.cdw10 & 0xff;
  const uint64_t length = 4 * (uint64_t{command.cdw10 >> 16 | command.cdw11 << 16} + 1);
  const uint64_t offset = command.cdw12 | uint64_t{command.cdw13} << 32;
  if (length != command.sgl.length()) return {Status::invalid_sgl_length};
  if (is_discovery() && id != NVME_LOG_LID_DISCOVER) return {Status::invalid_log_page};

  Reply reply = is_discovery() ? Reply{.data = discovery_log(subsystem_, host_nqn(), port_)}
                               : subsystem_log(subsystem_, id, command.nsid);
  if (reply.status != Status::success) return reply;
  if (offset % 4 != 0 || offset > reply.data.size()) return {Status::invalid_field};
  reply.data.erase(reply.data.begin(), reply.data.begin() + static_cast<ptrdiff_t>(offset));
  reply.data.resize(length);
  return reply;
}

}  // namespace softdpu::nvmf::target
