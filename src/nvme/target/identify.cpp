// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/controller.hpp"
#include "nvme/target/identity.hpp"
#include "nvme/target/pages.hpp"

namespace softdpu::nvmf::target {
namespace {

Page controller_page(const Subsystem& subsystem, const Controller& controller) {
  const Limits& limits = subsystem.limits;
  const std::string nqn = controller.is_discovery() ? NVME_DISC_SUBSYS_NAME : subsystem.nqn;
  nvme_id_ctrl page{};
  set_text(page.sn, serial_number(subsystem.nqn), ' ');
  set_text(page.mn, "softdpu", ' ');
  set_text(page.fr, firmware_revision, ' ');
  set_text(page.subnqn, nqn, '\0');
  page.cntlid = controller.id();
  page.ver = Controller::version;
  page.mdts = std::bit_width(limits.max_transfer / page_size) - 1;
  page.ctratt = NVME_CTRL_CTRATT_128_ID;
  page.aerl = Controller::event_requests - 1;
  page.lpa = NVME_CTRL_LPA_EXTENDED;
  page.kas = 10;  // in tenths of a second
  page.maxcmd = limits.queues.io_entries;
  page.sgls = 1 | NVME_CTRL_SGLS_KEYED | NVME_CTRL_SGLS_OFFSET;
  page.cntrltype = NVME_CTRL_CNTRLTYPE_DISCOVERY;
  if (controller.is_discovery()) return page_of(page);

  page.cntrltype = NVME_CTRL_CNTRLTYPE_IO;
  page.cmic = NVME_CTRL_CMIC_MULTI_PORT | NVME_CTRL_CMIC_MULTI_CTRL;
  page.frmw = 0x03;  // one slot, which is read-only
  page.lpa |= NVME_CTRL_LPA_SMART_PER_NS | NVME_CTRL_LPA_CMD_EFFECTS;
  page.sqes = 0x66;
  page.cqes = 0x44;
  page.nn = subsystem.namespaces.size();
  page.oncs = NVME_CTRL_ONCS_DSM | NVME_CTRL_ONCS_WRITE_ZEROES;
  page.vwc = NVME_CTRL_VWC_PRESENT | NVME_CTRL_VWC_FLUSH;  // the page cache is volatile
  page.ioccsz = limits.capsule_size / 16;
  page.iorcsz = sizeof(Completion) / 16;
  page.msdbd = 1;  // STA takes one SGL descriptor in a command
  return page_of(page);
}

Page namespace_page(const Namespace& space) {
  nvme_id_ns page{};
  page.nsze = page.ncap = page.nuse = space.blocks;
  set_wide(page.nvmcap, space.blocks * space.block_size);
  page.lbaf[0].ds = std::countr_zero(space.block_size);
  page.nmic = NVME_NS_NMIC_SHARED;
  page.dlfeat = NVME_NS_DLFEAT_WRITE_ZEROES;
  std::ranges::copy(space.uuid.bytes, page.nguid);
  return page_of(page);
}

Page namespace_names(const Namespace& space) {
  Page page;
  for (const uint8_t kind : {NVME_NIDT_NGUID, NVME_NIDT_UUID}) {
    append(page, std::array<uint8_t, 4>{kind, sizeof space.uuid});
    append(page, space.uuid);
  }
  return page;
}

Page namespaces_after(const Subsystem& subsystem, uint32_t nsid) {
  Page page;
  for (const Namespace& space : subsystem.namespaces) {
    if (space.id > nsid) append(page, space.id);
  }
  return page;
}

Reply identified(Page page) {
  page.resize(NVME_IDENTIFY_DATA_SIZE);
  return {.data = std::move(page)};
}

}  // namespace

Reply Controller::identify(const Command& command) const {
  const uint8_t selector = command.cdw10 & 0xff;
  if (selector == NVME_IDENTIFY_CNS_CTRL) return identified(controller_page(subsystem_, *this));
  if (is_discovery()) return {Status::invalid_field};

  const Namespace* const space = subsystem_.find(command.nsid);
  Reply no_namespace{Status::invalid_namespace};
  switch (selector) {
    case NVME_IDENTIFY_CNS_NS: return space ? identified(namespace_page(*space)) : no_namespace;
    case NVME_IDENTIFY_CNS_NS_DESC_LIST:
      return space ? identified(namespace_names(*space)) : no_namespace;
    case NVME_IDENTIFY_CNS_NS_ACTIVE_LIST:
      if (command.nsid >= NVME_NSID_ALL - 1) return no_namespace;
      return identified(namespaces_after(subsystem_, command.nsid));
    case NVME_IDENTIFY_CNS_CSI_CTRL:
      // Zeroes: discard and Write Zeroes have no limits of their own.
      return command.cdw11 >> 24 == NVME_CSI_NVM ? identified({}) : Reply{Status::invalid_field};
    default: return {Status::invalid_field};
  }
}

}  // namespace softdpu::nvmf::target
