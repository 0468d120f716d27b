/* SPDX-License-Identifier: Apache-2.0 */
/* Sets up STA's engine, with the file as its drive, and takes it down again. */
#include <doca_ctx.h>
#include <doca_sta.h>
#include <doca_sta_be.h>
#include <doca_sta_io.h>
#include <doca_sta_stats.h>
#include <doca_sta_subsystem.h>
#include <inttypes.h>
#include <softdpu/nvme.h>
#include <stdio.h>
#include <string.h>

#include "target.h"

enum { DRIVE_DEPTH = 1024 };

static void open_device(const char* wanted) {
  struct doca_devinfo** list;
  uint32_t count;
  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !target.dev; ++i) {
    char name[DOCA_DEVINFO_IBDEV_NAME_SIZE];
    CHECK(doca_devinfo_get_ibdev_name(list[i], name, sizeof name));
    if (strcmp(name, wanted) == 0 && doca_sta_cap_is_supported(list[i]) == DOCA_SUCCESS) {
      CHECK(doca_dev_open(list[i], &target.dev));
    }
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (!target.dev) errx(1, "the device %s does not support STA", wanted);
}

/* Takes what doca_ctx_start() or doca_ctx_stop() returned, and waits for the state. */
static void reach(struct doca_ctx* context, doca_error_t change, enum doca_ctx_states wanted) {
  if (change != DOCA_SUCCESS && change != DOCA_ERROR_IN_PROGRESS) {
    errx(1, "cannot start or stop a context: %s", doca_error_get_descr(change));
  }
  for (enum doca_ctx_states state;; doca_pe_progress(target.pe)) {
    CHECK(doca_ctx_get_state(context, &state));
    if (state == wanted) return;
  }
}

static void start(struct doca_ctx* context) {
  CHECK(doca_pe_connect_ctx(target.pe, context));
  reach(context, doca_ctx_start(context), DOCA_CTX_STATE_RUNNING);
}

static void stop(struct doca_ctx* context) {
  reach(context, doca_ctx_stop(context), DOCA_CTX_STATE_IDLE);
}

void offload_start(const char* path, const char* device_name) {
  uint32_t drive_nsid;
  char cause[512] = "";
  CHECK(softdpu_nvme_create(&target.drive));
  if (softdpu_nvme_add_namespace(target.drive, path, 0, 0, &drive_nsid, cause, sizeof cause)) {
    errx(1, "%s", cause);
  }
  CHECK(softdpu_nvme_get_block_count(target.drive, drive_nsid, &target.blocks));
  CHECK(softdpu_nvme_get_block_size(target.drive, drive_nsid, &target.block_size));

  open_device(device_name);
  CHECK(doca_pe_create(&target.pe));
  CHECK(doca_pe_set_event_mode(target.pe, DOCA_PE_EVENT_MODE_PROGRESS_ALL));
  CHECK(doca_sta_create(target.dev, &target.sta));
  CHECK(doca_sta_add_dev(target.sta, target.dev));
  CHECK(doca_sta_get_max_io_queue_size(target.sta, &target.io_depth));
  CHECK(doca_sta_get_max_io_size(&target.max_transfer));
  CHECK(doca_sta_get_max_ioccsz(&target.capsule_size));
  start(doca_sta_as_ctx(target.sta));

  /* With an SSD, the program would make an I/O queue on it and call doca_sta_be_add_queue(). */
  struct doca_sta_be_handle* back_end;
  struct doca_sta_be_q_handle* drive_queue;
  CHECK(doca_sta_be_create(target.sta, &back_end));
  CHECK(softdpu_nvme_add_sta_queue(target.drive, target.dev, back_end, DRIVE_DEPTH, &drive_queue));

  struct doca_sta_ns_handle* space;
  CHECK(doca_sta_subsystem_create(target.sta, target.nqn, &target.subsystem));
  CHECK(doca_sta_subsystem_add_dev(target.subsystem, target.dev));
  CHECK(doca_sta_subsystem_add_ns(target.subsystem, NSID, target.block_size, drive_nsid, back_end,
                                  &space));

  CHECK(doca_sta_io_create(target.sta, &target.io));
  io_queue_register_callbacks();
  start(doca_sta_io_as_ctx(target.io));
}

void offload_print_counters(void) {
  uint32_t count;
  CHECK(doca_sta_get_max_num_eus_available(target.sta, &count));
  struct doca_sta_eu_handle* units[count];
  CHECK(doca_sta_get_eu_handle(target.sta, units, &count));
  for (uint32_t i = 0; i < count; ++i) {
    const char* name;
    const struct doca_sta_eu_ctr_entry* counters;
    uint16_t size;
    CHECK(doca_sta_get_eu_name(units[i], &name));
    CHECK(doca_sta_get_eu_stats(units[i], &counters, &size));
    printf("%s:", name);
    for (uint16_t j = 0; j < size; ++j) printf(" %s=%" PRIu64, counters[j].name, *counters[j].val);
    printf("\n");
  }
}

void offload_stop(void) {
  stop(doca_sta_io_as_ctx(target.io));
  CHECK(doca_sta_io_destroy(target.io));
  stop(doca_sta_as_ctx(target.sta));
  CHECK(doca_sta_destroy(target.sta)); /* the back end and the subsystem go with it */
  CHECK(softdpu_nvme_destroy(target.drive));
  CHECK(doca_pe_destroy(target.pe));
  CHECK(doca_dev_close(target.dev));
}
