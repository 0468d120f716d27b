/* SPDX-License-Identifier: Apache-2.0 */
/* other_target FILE BLOCK_SIZE ONCS HELD: a target that does what softdpu's never would.
 *
 * It prints each I/O command, and runs only Read, Write and Flush, whatever ONCS claims. Dataset
 * Management fails with the number of its first block as the status, and the rest with Invalid
 * Opcode. It answers none until HELD are in flight, and then says how many it has. */

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvmf.h"

static char* disk;
static size_t disk_size, block_size, optional_commands, held;

struct queue {
  struct rdma_cm_id* id;
  bool is_admin;
  struct ibv_mr *own_region, *disk_region;
  struct command commands[DEPTH];
  union {
    struct nvme_id_ctrl controller;
    struct nvme_id_ns space;
    struct nvme_ns_list list;
    struct nvme_dsm_range range;
  } page;
};

/* A queue's thread ends when its host goes. */
static void* context_of(struct ibv_wc completion) {
  if (completion.status != IBV_WC_SUCCESS) pthread_exit(NULL);
  return (void*)(uintptr_t)completion.wr_id;
}

static void await_send(struct queue* queue) {
  struct ibv_wc sent;
  REQUIRE(rdma_get_send_comp(queue->id, &sent) == 1);
  context_of(sent);
}

static void transfer(struct queue* queue, const struct command* command, void* data,
                     struct ibv_mr* region) {
  const bool is_from_host = command->opcode & 1;
  REQUIRE((is_from_host ? rdma_post_read : rdma_post_write)(queue->id, NULL, data, command->length,
                                                            region, 0, command->address,
                                                            command->key) == 0);
  await_send(queue);
}

static uint16_t identify(struct queue* queue, const struct command* command) {
  memset(&queue->page, 0, sizeof queue->page);
  switch (command->cdw10) {
    case NVME_IDENTIFY_CNS_CTRL: queue->page.controller.oncs = optional_commands; break;
    case NVME_IDENTIFY_CNS_NS_ACTIVE_LIST: queue->page.list.ns[0] = command->nsid == 0; break;
    case NVME_IDENTIFY_CNS_NS:
      queue->page.space.nsze = disk_size / block_size;
      queue->page.space.lbaf[0].ds = __builtin_ctz(block_size);
      break;
    default: return NVME_SC_INVALID_FIELD;
  }
  transfer(queue, command, &queue->page, queue->own_region);
  return NVME_SC_SUCCESS;
}

static uint16_t run_io(struct queue* queue, const struct command* command) {
  printf("opcode %d, %d bytes\n", command->opcode, (int)command->length);
  const size_t start = command->cdw10 * block_size;
  switch (command->opcode) {
    case nvme_cmd_flush: return NVME_SC_SUCCESS;
    case nvme_cmd_read:
    case nvme_cmd_write:
      if (command->length != ((command->cdw12 & 0xffff) + 1) * block_size)
        return NVME_SC_SGL_INVALID_DATA;
      if (start + command->length > disk_size) return NVME_SC_LBA_RANGE;
      transfer(queue, command, disk + start, queue->disk_region);
      return NVME_SC_SUCCESS;
    case nvme_cmd_dsm:
      transfer(queue, command, &queue->page, queue->own_region);
      return queue->page.range.slba;
    default: return NVME_SC_INVALID_OPCODE;
  }
}

static void expect(struct queue* queue, struct command* room) {
  REQUIRE(rdma_post_recv(queue->id, room, room, sizeof *room, queue->own_region) == 0);
}

/* Of any other command, the host reads 0 as controller 0, or as one I/O queue. */
static uint64_t result_of(const struct command* command) {
  if (command->opcode != nvme_admin_fabrics || command->nsid != nvme_fabrics_type_property_get)
    return 0;
  return command->cdw11 == NVME_REG_CAP ? DEPTH - 1 : NVME_SET(1, CSTS_RDY);
}

static void answer(struct queue* queue, struct command* command) {
  struct response response = {.id = command->id, .result = result_of(command)};
  if (queue->is_admin && command->opcode == nvme_admin_identify)
    response.status = identify(queue, command);
  if (!queue->is_admin && command->opcode != nvme_admin_fabrics)
    response.status = run_io(queue, command);
  expect(queue, command);
  REQUIRE(rdma_post_send(queue->id, NULL, &response, sizeof response, NULL, IBV_SEND_INLINE) == 0);
  await_send(queue);
}

static struct command* next_command(struct queue* queue) {
  struct ibv_wc received;
  REQUIRE(rdma_get_recv_comp(queue->id, &received) == 1);
  return context_of(received);
}

static void hold_commands(struct queue* queue) {
  struct command* waiting[DEPTH];
  size_t count = 0;
  while (count < held) waiting[count++] = next_command(queue);
  usleep(200000); /* for those that should not come */
  for (struct ibv_wc more; ibv_poll_cq(queue->id->recv_cq, 1, &more) == 1;)
    waiting[count++] = context_of(more);
  printf("%zu in flight\n", count);
  for (size_t i = 0; i < count; ++i) answer(queue, waiting[i]);
}

static void* serve(void* argument) {
  struct queue* queue = argument;
  struct command* connect = next_command(queue);
  queue->is_admin = connect->cdw10 >> 16 == 0;
  answer(queue, connect);
  if (!queue->is_admin && held != 0) hold_commands(queue);
  for (;;) answer(queue, next_command(queue));
}

int main(int argc, char** argv) {
  REQUIRE(argc == 5);
  setlinebuf(stdout);
  const int file = open(argv[1], O_RDWR);
  disk_size = lseek(file, 0, SEEK_END);
  disk = mmap(NULL, disk_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  REQUIRE(disk != MAP_FAILED);
  block_size = atoi(argv[2]), optional_commands = atoi(argv[3]), held = atoi(argv[4]);

  struct rdma_cm_id* listener = make_endpoint(RAI_PASSIVE);
  REQUIRE(rdma_listen(listener, 0) == 0);
  puts("listening");
  for (;;) {
    struct queue* queue = calloc(1, sizeof *queue);
    REQUIRE(queue && rdma_get_request(listener, &queue->id) == 0);
    queue->own_region = share(queue->id, queue, sizeof *queue);
    queue->disk_region = share(queue->id, disk, disk_size);
    for (int i = 0; i < DEPTH; ++i) expect(queue, &queue->commands[i]);
    REQUIRE(rdma_accept(queue->id, NULL) == 0);
    REQUIRE(pthread_create(&(pthread_t){0}, NULL, serve, queue) == 0);
  }
}
