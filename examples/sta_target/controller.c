/* SPDX-License-Identifier: Apache-2.0 */
/* NVMe itself: Connect, the properties and the admin commands, for the disk and for discovery. */
#include <softdpu/nvme.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "target.h"

enum {
  VERSION = 0x10300, /* NVMe 1.3 */
  ANY_CONTROLLER = 0xffff,
  LAST_CONTROLLER = 0xffef,
  CONNECT_BAD_FORMAT = NVME_SCT_CMD_SPECIFIC << 8 | NVME_SC_CONNECT_FORMAT,
  CONNECT_BAD_PARAMETER = NVME_SCT_CMD_SPECIFIC << 8 | NVME_SC_CONNECT_INVALID_PARAM,
  BAD_LOG_PAGE = NVME_SCT_CMD_SPECIFIC << 8 | NVME_SC_INVALID_LOG_PAGE,
};

static struct reply failure(uint16_t status) { return (struct reply){.status = status}; }
static struct reply result(uint64_t value) { return (struct reply){.result = value}; }

struct completion completion_of(const struct queue* queue, const struct command* command,
                                struct reply reply) {
  const uint16_t status = reply.status ? reply.status | NVME_SC_DNR : 0;
  return (struct completion){
      .result = reply.result, .sq_id = queue->id, .id = command->id, .status = status << 1};
}

/* Connect */

bool is_connect(const struct command* command) {
  return command->opcode == nvme_admin_fabrics &&
         (command->nsid & 0xff) == nvme_fabrics_type_connect;
}

/* A refusal names the field by its offset, in the command or in its data. */
static struct reply bad_parameter(size_t offset, bool in_data) {
  return (struct reply){.status = CONNECT_BAD_PARAMETER, .result = offset | in_data << 16};
}
#define BAD_DATA(field) bad_parameter(offsetof(struct nvmf_connect_data, field), true)

static bool is_nqn(const char* field, const char* nqn) {
  return strncmp(field, nqn, NVME_NQN_LENGTH) == 0;
}

static const struct controller* find_controller(uint16_t id) {
  for (const struct queue* queue = target.queues; queue; queue = queue->next) {
    if (id != 0 && queue->controller.id == id && !queue->closing) return &queue->controller;
  }
  return NULL;
}

static void set_keep_alive(struct queue* queue, uint32_t milliseconds) {
  queue->controller.keep_alive_ms = milliseconds;
  queue->patience = (milliseconds + 999ULL) / 1000;
}

static struct reply create_controller(struct queue* queue, const struct command* command,
                                      const struct nvmf_connect_data* data) {
  static uint16_t last_id;
  const bool is_discovery = is_nqn(data->subsysnqn, NVME_DISC_SUBSYS_NAME);
  if (!is_discovery && !is_nqn(data->subsysnqn, target.nqn)) return BAD_DATA(subsysnqn);
  if (data->cntlid != ANY_CONTROLLER) return BAD_DATA(cntlid);
  do {
    last_id = last_id % LAST_CONTROLLER + 1;
  } while (find_controller(last_id));
  queue->controller = (struct controller){.id = last_id, .is_discovery = is_discovery};
  memcpy(queue->controller.host_nqn, data->hostnqn, NVME_NQN_LENGTH);
  set_keep_alive(queue, command->cdw12);
  return result(last_id);
}

static struct reply join_controller(struct queue* queue, const struct nvmf_connect_data* data) {
  const struct controller* owner = find_controller(data->cntlid);
  if (!is_nqn(data->subsysnqn, target.nqn)) return BAD_DATA(subsysnqn);
  if (!owner || owner->is_discovery) return BAD_DATA(cntlid);
  if (!is_nqn(data->hostnqn, owner->host_nqn)) return BAD_DATA(hostnqn);
  if (!NVME_GET(owner->status, CSTS_RDY)) return failure(NVME_SC_CMD_SEQ_ERROR);
  for (const struct queue* other = target.queues; other; other = other->next) {
    if (other->owner == owner && other->id == queue->id) return failure(NVME_SC_CMD_SEQ_ERROR);
  }
  queue->owner = owner;
  queue->patience = 0; /* from here on, the admin queue's keep-alive speaks for it */
  return result(owner->id);
}

struct reply connect_queue(struct queue* queue, const struct command* command,
                           const struct nvmf_connect_data* data) {
  const uint16_t format = command->cdw10, id = command->cdw10 >> 16, last_entry = command->cdw11;
  if (queue->controller.id != 0) return failure(NVME_SC_CMD_SEQ_ERROR);
  if (format != 0) return failure(CONNECT_BAD_FORMAT);
  if (id != queue->id) return bad_parameter(offsetof(struct command, cdw10) + 2, false);
  if (last_entry == 0 || last_entry > queue->last_entry) {
    return bad_parameter(offsetof(struct command, cdw11), false);
  }
  const struct reply reply =
      id == 0 ? create_controller(queue, command, data) : join_controller(queue, data);
  if (reply.status == 0) {
    queue->last_entry = last_entry;
    queue->silence = 0;
  }
  return reply;
}

/* Properties: what a PCIe controller has as registers */

static void configure(struct controller* controller, uint32_t configuration) {
  const bool is_enabled = NVME_GET(configuration, CC_EN);
  controller->configuration = configuration;
  controller->status = NVME_SET(is_enabled, CSTS_RDY);
  if (!is_enabled) close_io_queues(controller);
  if (NVME_GET(configuration, CC_SHN)) {
    const bool lost_data = !controller->is_discovery && softdpu_nvme_flush(target.drive, NSID) != 0;
    controller->status |= NVME_SET(NVME_CSTS_SHST_CMPLT, CSTS_SHST) | NVME_SET(lost_data, CSTS_CFS);
  }
}

static struct reply access_property(struct controller* controller, const struct command* command) {
  const uint8_t type = command->nsid;
  if (type == nvme_fabrics_type_property_set) {
    if (command->cdw11 != NVME_REG_CC) return failure(NVME_SC_INVALID_FIELD);
    configure(controller, command->cdw12);
    return result(0);
  }
  if (type != nvme_fabrics_type_property_get) return failure(NVME_SC_INVALID_OPCODE);
  const uint64_t half_seconds_to_ready = 30, command_sets = NVME_CAP_CSS_NVM;
  switch (command->cdw11) {
    case NVME_REG_CAP:
      return result((target.io_depth - 1) | NVME_SET(1, CAP_CQR) |
                    NVME_SET(half_seconds_to_ready, CAP_TO) | command_sets << NVME_CAP_CSS_SHIFT);
    case NVME_REG_VS: return result(VERSION);
    case NVME_REG_CC: return result(controller->configuration);
    case NVME_REG_CSTS: return result(controller->status);
    default: return failure(NVME_SC_INVALID_FIELD);
  }
}

/* Admin commands */

/* NVMe pads its ASCII fields with spaces. */
static void set_text(char* field, size_t size, const char* text) {
  memset(field, ' ', size);
  memcpy(field, text, strnlen(text, size));
}

static void describe_controller(const struct controller* controller, struct nvme_id_ctrl* page) {
  char serial[UUID_STR_LEN];
  uuid_unparse(target.subsystem_uuid, serial);
  set_text(page->sn, sizeof page->sn, serial);
  set_text(page->mn, sizeof page->mn, "sta_target");
  set_text(page->fr, sizeof page->fr, "1");
  snprintf(page->subnqn, sizeof page->subnqn, "%s",
           controller->is_discovery ? NVME_DISC_SUBSYS_NAME : target.nqn);
  page->cntlid = controller->id;
  page->ver = VERSION;
  page->lpa = NVME_CTRL_LPA_EXTENDED;
  page->kas = 10; /* in tenths of a second */
  page->maxcmd = target.io_depth;
  page->sgls = 1 | NVME_CTRL_SGLS_KEYED | NVME_CTRL_SGLS_OFFSET;
  while ((uint32_t)PAGE << (page->mdts + 1) <= target.max_transfer) ++page->mdts;
  if (controller->is_discovery) return;

  page->cmic = NVME_CTRL_CMIC_MULTI_CTRL;
  page->sqes = 0x66; /* entries of 2^6 bytes */
  page->cqes = 0x44;
  page->nn = NSID;
  page->vwc = NVME_CTRL_VWC_PRESENT; /* the page cache. Without this, no host sends Flush or FUA. */
  page->ioccsz = target.capsule_size / 16;
  page->iorcsz = sizeof(struct completion) / 16;
  page->msdbd = 1; /* STA takes one SGL descriptor in a command */
}

static void describe_namespace(struct nvme_id_ns* page) {
  page->nsze = page->ncap = page->nuse = target.blocks;
  page->lbaf[0].ds = __builtin_ctz(target.block_size);
  page->nmic = NVME_NS_NMIC_SHARED;
}

static void name_namespace(struct nvme_ns_id_desc* name) {
  name->nidt = NVME_NIDT_UUID;
  name->nidl = sizeof target.namespace_uuid;
  memcpy(name->nid, target.namespace_uuid, name->nidl);
}

static struct reply identify(const struct controller* controller, const struct command* command,
                             void* page) {
  const uint8_t selector = command->cdw10;
  if (controller->is_discovery && selector != NVME_IDENTIFY_CNS_CTRL) {
    return failure(NVME_SC_INVALID_FIELD);
  }
  switch (selector) {
    case NVME_IDENTIFY_CNS_CTRL: describe_controller(controller, page); break;
    case NVME_IDENTIFY_CNS_NS_ACTIVE_LIST:
      if (command->nsid < NSID) ((struct nvme_ns_list*)page)->ns[0] = NSID;
      break;
    case NVME_IDENTIFY_CNS_NS:
      if (command->nsid != NSID) return failure(NVME_SC_INVALID_NS);
      describe_namespace(page);
      break;
    case NVME_IDENTIFY_CNS_NS_DESC_LIST:
      if (command->nsid != NSID) return failure(NVME_SC_INVALID_NS);
      name_namespace(page);
      break;
    default: return failure(NVME_SC_INVALID_FIELD);
  }
  return (struct reply){.length = NVME_IDENTIFY_DATA_SIZE};
}

static void describe_port(struct nvmf_discovery_log* log) {
  struct nvmf_disc_log_entry* entry = log->entries;
  log->genctr = log->numrec = 1;
  entry->trtype = NVMF_TRTYPE_RDMA;
  entry->adrfam = strchr(target.address, ':') ? NVMF_ADDR_FAMILY_IP6 : NVMF_ADDR_FAMILY_IP4;
  entry->subtype = NVME_NQN_NVME;
  entry->cntlid = ANY_CONTROLLER;
  entry->asqsz = ADMIN_DEPTH;
  set_text(entry->traddr, sizeof entry->traddr, target.address);
  set_text(entry->trsvcid, sizeof entry->trsvcid, target.port);
  snprintf(entry->subnqn, sizeof entry->subnqn, "%s", target.nqn);
  entry->tsas.rdma.qptype = NVMF_RDMA_QPTYPE_CONNECTED;
  entry->tsas.rdma.prtype = NVMF_RDMA_PRTYPE_NOT_SPECIFIED;
  entry->tsas.rdma.cms = NVMF_RDMA_CMS_RDMA_CM;
}

static struct reply get_log_page(const struct controller* controller, const struct command* command,
                                 void* page) {
  const uint8_t id = command->cdw10;
  const uint64_t length = 4 * ((command->cdw10 >> 16 | command->cdw11 << 16) + 1ULL);
  const uint64_t offset = command->cdw12 | (uint64_t)command->cdw13 << 32;
  if (controller->is_discovery != (id == NVME_LOG_LID_DISCOVER)) return failure(BAD_LOG_PAGE);
  switch (id) {
    case NVME_LOG_LID_DISCOVER: describe_port(page); break;
    case NVME_LOG_LID_SMART: ((struct nvme_smart_log*)page)->avail_spare = 100; break;
    case NVME_LOG_LID_ERROR:
    case NVME_LOG_LID_FW_SLOT: break; /* required, but there is nothing to tell */
    default: return failure(BAD_LOG_PAGE);
  }
  if (length > PAGE || offset > PAGE) return failure(NVME_SC_INVALID_FIELD);
  memmove(page, (char*)page + offset, PAGE - offset);
  memset((char*)page + PAGE - offset, 0, offset);
  return (struct reply){.length = length};
}

static struct reply access_feature(struct queue* queue, const struct command* command) {
  const bool sets = command->opcode == nvme_admin_set_features;
  switch (command->cdw10 & 0xff) {
    case NVME_FEAT_FID_NUM_QUEUES: return result((IO_QUEUES - 1) << 16 | (IO_QUEUES - 1));
    case NVME_FEAT_FID_KATO:
      if (sets) set_keep_alive(queue, command->cdw11);
      return result(queue->controller.keep_alive_ms);
    case NVME_FEAT_FID_ASYNC_EVENT:
      if (sets) queue->controller.event_mask = command->cdw11;
      return result(queue->controller.event_mask);
    case NVME_FEAT_FID_VOLATILE_WC: return sets ? failure(NVME_SC_INVALID_FIELD) : result(1);
    default: return failure(NVME_SC_INVALID_FIELD);
  }
}

struct reply run_admin_command(struct queue* queue, const struct command* command, void* page) {
  struct controller* controller = &queue->controller;
  if (controller->id == 0) return failure(NVME_SC_CMD_SEQ_ERROR);
  if (command->opcode == nvme_admin_fabrics) return access_property(controller, command);
  if (!NVME_GET(controller->status, CSTS_RDY)) return failure(NVME_SC_CMD_SEQ_ERROR);
  switch (command->opcode) {
    case nvme_admin_identify: return identify(controller, command, page);
    case nvme_admin_get_log_page: return get_log_page(controller, command, page);
    case nvme_admin_get_features:
    case nvme_admin_set_features: return access_feature(queue, command);
    case nvme_admin_keep_alive: return result(0);
    case nvme_admin_abort_cmd: return result(1); /* the command was not aborted */
    default: return failure(NVME_SC_INVALID_OPCODE);
  }
}
