/* SPDX-License-Identifier: Apache-2.0 */
/* The DPU's half. Each MiB of the host's file becomes a stripe of ten data and two redundancy
 * blocks. The first task reads the host's memory, and the last writes it. */

#include <doca_aes_gcm.h>
#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_compress.h>
#include <doca_ctx.h>
#include <doca_erasure_coding.h>
#include <doca_pe.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "common.h"

enum { CHUNK = 1 << 20, DATA_BLOCKS = 10, LOST = 2, TAG = 16, ROOM = CHUNK + CHUNK / 2 };

static struct { char packed[ROOM], stripe[ROOM], recovered[ROOM]; } memory;

struct dpu {
  struct doca_dev* dev;
  struct doca_pe* engine;
  struct doca_mmap *own, *host;
  struct doca_buf_inventory* inventory;
  struct doca_compress* compress;
  struct doca_aes_gcm* aes;
  struct doca_aes_gcm_key* key;
  struct doca_ec* ec;
  struct doca_ec_matrix* coding;
};

/* perform() reads each task's status itself. */
#define IGNORE(name, type)                                                             \
  static void name(struct type* task, union doca_data own, union doca_data contexts) { \
    (void)task, (void)own, (void)contexts;                                             \
  }
IGNORE(deflated, doca_compress_task_compress_deflate)
IGNORE(inflated, doca_compress_task_decompress_deflate)
IGNORE(encrypted, doca_aes_gcm_task_encrypt)
IGNORE(decrypted, doca_aes_gcm_task_decrypt)
IGNORE(coded, doca_ec_task_create)
IGNORE(recovered, doca_ec_task_recover)

static const union doca_data no_data;

static void start_context(struct dpu* self, struct doca_ctx* context) {
  MUST(doca_pe_connect_ctx(self->engine, context));
  MUST(doca_ctx_start(context));
}

static void start(struct dpu* self) {
  MUST(doca_pe_create(&self->engine));
  self->own = start_mmap(self->dev, &memory, sizeof memory, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE);
  MUST(doca_buf_inventory_create(2, &self->inventory));
  MUST(doca_buf_inventory_start(self->inventory));

  MUST(doca_compress_create(self->dev, &self->compress));
  MUST(doca_compress_task_compress_deflate_set_conf(self->compress, deflated, deflated, 1));
  MUST(doca_compress_task_decompress_deflate_set_conf(self->compress, inflated, inflated, 1));
  start_context(self, doca_compress_as_ctx(self->compress));

  MUST(doca_aes_gcm_create(self->dev, &self->aes));
  MUST(doca_aes_gcm_task_encrypt_set_conf(self->aes, encrypted, encrypted, 1));
  MUST(doca_aes_gcm_task_decrypt_set_conf(self->aes, decrypted, decrypted, 1));
  start_context(self, doca_aes_gcm_as_ctx(self->aes));
  char key[32];
  if (getrandom(key, sizeof key, 0) != sizeof key) fail("cannot make a key");
  MUST(doca_aes_gcm_key_create(self->aes, key, DOCA_AES_GCM_KEY_256, &self->key));
  explicit_bzero(key, sizeof key);

  MUST(doca_ec_create(self->dev, &self->ec));
  MUST(doca_ec_task_create_set_conf(self->ec, coded, coded, 1));
  MUST(doca_ec_task_recover_set_conf(self->ec, recovered, recovered, 1));
  start_context(self, doca_ec_as_ctx(self->ec));
  MUST(doca_ec_matrix_create(self->ec, DOCA_EC_MATRIX_TYPE_CAUCHY, DATA_BLOCKS, LOST,
                             &self->coding));
}

static void destroy(struct dpu* self) {
  MUST(doca_ec_matrix_destroy(self->coding));
  MUST(doca_ctx_stop(doca_ec_as_ctx(self->ec)));
  MUST(doca_ec_destroy(self->ec));
  MUST(doca_aes_gcm_key_destroy(self->key));
  MUST(doca_ctx_stop(doca_aes_gcm_as_ctx(self->aes)));
  MUST(doca_aes_gcm_destroy(self->aes));
  MUST(doca_ctx_stop(doca_compress_as_ctx(self->compress)));
  MUST(doca_compress_destroy(self->compress));
  MUST(doca_buf_inventory_destroy(self->inventory));
  MUST(doca_mmap_destroy(self->host));
  MUST(doca_mmap_destroy(self->own));
  MUST(doca_pe_destroy(self->engine));
  MUST(doca_dev_close(self->dev));
}

struct buffers {
  struct doca_buf *from, *to;
};

struct place {
  struct doca_mmap* mmap;
  char* start;
  size_t size;
};

static struct buffers take_buffers(struct dpu* self, struct place from, struct place to) {
  struct buffers both;
  MUST(doca_buf_inventory_buf_get_by_data(self->inventory, from.mmap, from.start, from.size,
                                          &both.from));
  MUST(doca_buf_inventory_buf_get_by_addr(self->inventory, to.mmap, to.start, to.size, &both.to));
  return both;
}

/* Sleeps until the task has ended, frees it and its buffers, and gives the length of its result. */
static size_t perform(struct dpu* self, struct doca_task* task, struct buffers both) {
  struct pollfd wake_up = {.events = POLLIN};
  MUST(doca_pe_get_notification_handle(self->engine, &wake_up.fd));
  MUST(doca_task_submit(task));
  while (!doca_pe_progress(self->engine)) {
    MUST(doca_pe_request_notification(self->engine));
    poll(&wake_up, 1, -1);
    MUST(doca_pe_clear_notification(self->engine, wake_up.fd));
  }
  MUST(doca_task_get_status(task));
  doca_task_free(task);
  size_t length;
  MUST(doca_buf_get_data_len(both.to, &length));
  MUST(doca_buf_dec_refcount(both.from, NULL));
  MUST(doca_buf_dec_refcount(both.to, NULL));
  return length;
}

/* What is kept beside a stripe's blocks. */
struct stripe {
  uint8_t iv[12];
  size_t sealed_size, block_size;
};

static void store(struct dpu* self, struct place chunk, struct stripe* stripe) {
  struct place packed = {self->own, memory.packed, ROOM}, sealed = {self->own, memory.stripe, ROOM};

  struct buffers both = take_buffers(self, chunk, packed);
  struct doca_compress_task_compress_deflate* deflate;
  MUST(doca_compress_task_compress_deflate_alloc_init(self->compress, both.from, both.to, no_data,
                                                      &deflate));
  packed.size = perform(self, doca_compress_task_compress_deflate_as_task(deflate), both);

  both = take_buffers(self, packed, sealed);
  struct doca_aes_gcm_task_encrypt* encrypt;
  MUST(doca_aes_gcm_task_encrypt_alloc_init(self->aes, both.from, both.to, self->key, stripe->iv,
                                            sizeof stripe->iv, TAG, 0, no_data, &encrypt));
  stripe->sealed_size = perform(self, doca_aes_gcm_task_encrypt_as_task(encrypt), both);

  stripe->block_size = (stripe->sealed_size / DATA_BLOCKS / 64 + 1) * 64;
  sealed.size = DATA_BLOCKS * stripe->block_size;
  both = take_buffers(
      self, sealed,
      (struct place){self->own, sealed.start + sealed.size, LOST * stripe->block_size});
  struct doca_ec_task_create* code;
  MUST(doca_ec_task_create_allocate_init(self->ec, self->coding, both.from, both.to, no_data,
                                         &code));
  perform(self, doca_ec_task_create_as_task(code), both);
}

/* Drops two data blocks from the stripe, and makes them again from the other ten. */
static void lose_and_recover(struct dpu* self, uint32_t lost[LOST], size_t block) {
  char* survivors = memory.packed;
  for (uint32_t index = 0, kept = 0; index < DATA_BLOCKS + LOST; index++) {
    if (index == lost[0] || index == lost[1]) {
      memset(memory.stripe + index * block, 0, block);
    } else {
      memcpy(survivors + kept++ * block, memory.stripe + index * block, block);
    }
  }

  struct doca_ec_matrix* matrix;
  MUST(doca_ec_matrix_create_recover(self->ec, self->coding, lost, LOST, &matrix));
  const struct buffers both =
      take_buffers(self, (struct place){self->own, survivors, DATA_BLOCKS * block},
                   (struct place){self->own, memory.recovered, LOST * block});
  struct doca_ec_task_recover* recover;
  MUST(doca_ec_task_recover_allocate_init(self->ec, matrix, both.from, both.to, no_data, &recover));
  perform(self, doca_ec_task_recover_as_task(recover), both);
  MUST(doca_ec_matrix_destroy(matrix));
  for (size_t i = 0; i < LOST; i++)
    memcpy(memory.stripe + lost[i] * block, memory.recovered + i * block, block);
}

static void load(struct dpu* self, const struct stripe* stripe, struct place chunk) {
  struct place packed = {self->own, memory.packed, ROOM};

  struct buffers both =
      take_buffers(self, (struct place){self->own, memory.stripe, stripe->sealed_size}, packed);
  struct doca_aes_gcm_task_decrypt* decrypt;
  MUST(doca_aes_gcm_task_decrypt_alloc_init(self->aes, both.from, both.to, self->key, stripe->iv,
                                            sizeof stripe->iv, TAG, 0, no_data, &decrypt));
  packed.size = perform(self, doca_aes_gcm_task_decrypt_as_task(decrypt), both);

  both = take_buffers(self, packed, chunk);
  struct doca_compress_task_decompress_deflate* inflate;
  MUST(doca_compress_task_decompress_deflate_alloc_init(self->compress, both.from, both.to, no_data,
                                                        &inflate));
  perform(self, doca_compress_task_decompress_deflate_as_task(inflate), both);
}

static void show_progress(size_t done, size_t size, const uint32_t lost[LOST]) {
  static const char bar[] = "##############################";
  const int width = sizeof bar - 1;
  if (!isatty(STDOUT_FILENO)) return;
  printf("\r[%-*.*s] %3zu%%  lost and recovered blocks %u and %u%s", width,
         (int)(done * width / size), bar, done * 100 / size, lost[0], lost[1],
         done == size ? "\n" : "");
  fflush(stdout);
}

int run_dpu(int peer) {
  char export[LONGEST_EXPORT];
  const ssize_t export_size = read(peer, export, sizeof export);
  if (export_size <= 0) return EXIT_FAILURE; /* the host has said why */
  struct dpu self = {.dev = open_first_device()};
  MUST(doca_mmap_create_from_export(NULL, export, export_size, self.dev, &self.host));
  void* range;
  size_t size;
  MUST(doca_mmap_get_memrange(self.host, &range, &size));
  size /= 2;
  start(&self);

  size_t count = 0, stored = 0;
  for (size_t done = 0; done < size; count++) {
    struct place chunk = {self.host, (char*)range + done,
                          size - done < CHUNK ? size - done : CHUNK};
    struct stripe stripe = {0};
    memcpy(stripe.iv, &count, sizeof count); /* a key must never see an IV twice */
    uint32_t lost[LOST] = {count % 5, 5 + count / 5 % 5};

    store(&self, chunk, &stripe);
    lose_and_recover(&self, lost, stripe.block_size);
    chunk.start += size;
    load(&self, &stripe, chunk);

    stored += (DATA_BLOCKS + LOST) * stripe.block_size;
    done += chunk.size;
    show_progress(done, size, lost);
  }
  printf("%zu stripes of %d + %d blocks took %zu bytes\n", count, DATA_BLOCKS, LOST, stored);
  fflush(stdout);
  destroy(&self);
  return write(peer, "", 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
