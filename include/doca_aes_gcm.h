/* SPDX-License-Identifier: Apache-2.0 */
/* AES-GCM: authenticated encryption and decryption, with keys of 128 or 256 bits. */
#ifndef DOCA_AES_GCM_H_
#define DOCA_AES_GCM_H_

#include <inttypes.h>
#include <stddef.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_aes_gcm;
struct doca_aes_gcm_key;
struct doca_aes_gcm_task_decrypt;
struct doca_aes_gcm_task_encrypt;
struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_task;

enum doca_aes_gcm_key_type {
  DOCA_AES_GCM_KEY_128 = 1,
  DOCA_AES_GCM_KEY_256 = 2,
};

/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_aes_gcm_task_encrypt_completion_cb_t)(struct doca_aes_gcm_task_encrypt* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_aes_gcm_task_decrypt_completion_cb_t)(struct doca_aes_gcm_task_decrypt* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);

/** Makes an idle context on `dev`. NOT_SUPPORTED if the card has no AES-GCM, or OpenSSL is not
 * installed. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_create(struct doca_dev* dev,
                                                   struct doca_aes_gcm** aes_gcm);
/** BAD_STATE unless the context is idle, and IN_USE while it has a key. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_destroy(struct doca_aes_gcm* aes_gcm);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_aes_gcm_as_ctx(struct doca_aes_gcm* aes_gcm);
/** The most tasks of one type that set_conf accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_get_max_num_tasks(struct doca_aes_gcm* aes_gcm,
                                                                  uint32_t* max_num_tasks);

/** Makes a key from the 16 or 32 bytes at `raw_key`, which the program may then wipe. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_key_create(struct doca_aes_gcm* aes_gcm,
                                                       const void* raw_key,
                                                       enum doca_aes_gcm_key_type raw_key_type,
                                                       struct doca_aes_gcm_key** key);
/** Destroys a key. Its bytes are wiped once no task in flight uses it. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_key_destroy(struct doca_aes_gcm_key* key);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_supported(const struct doca_devinfo* devinfo);
/** The same, for this type of key. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_is_key_type_supported(
    const struct doca_devinfo* devinfo, enum doca_aes_gcm_key_type key_type);
/** The same, for a tag of 12 bytes. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_tag_96_supported(const struct doca_devinfo* devinfo);
/** The same, for a tag of 16 bytes. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_tag_128_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_num_elem);
/** The most bytes in an IV. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_iv_len(
    const struct doca_devinfo* devinfo, uint32_t* max_iv_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_encrypt_set_conf(
    struct doca_aes_gcm* aes_gcm, doca_aes_gcm_task_encrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_encrypt_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task whose source is `aad_size` bytes of associated data and then the plaintext. It appends
 * the associated data, the ciphertext and the tag. The IV is copied. The context must be running.
 * NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_encrypt_alloc_init(
    struct doca_aes_gcm* aes_gcm, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    struct doca_aes_gcm_key* key, const uint8_t* iv, uint32_t iv_length, uint32_t tag_size,
    uint32_t aad_size, union doca_data user_data, struct doca_aes_gcm_task_encrypt** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_aes_gcm_task_encrypt_as_task(
    struct doca_aes_gcm_task_encrypt* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_src(struct doca_aes_gcm_task_encrypt* task,
                                                         const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_aes_gcm_task_encrypt_get_src(
    const struct doca_aes_gcm_task_encrypt* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_dst(struct doca_aes_gcm_task_encrypt* task,
                                                         struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_aes_gcm_task_encrypt_get_dst(
    const struct doca_aes_gcm_task_encrypt* task);
/** Changes the key of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_key(struct doca_aes_gcm_task_encrypt* task,
                                                         struct doca_aes_gcm_key* key);
/** The task's key. */
DOCA_EXPERIMENTAL struct doca_aes_gcm_key* doca_aes_gcm_task_encrypt_get_key(
    const struct doca_aes_gcm_task_encrypt* task);
/** Copies a new IV into a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_iv(struct doca_aes_gcm_task_encrypt* task,
                                                        const uint8_t* iv, uint32_t iv_length);
/** The task's copy of its IV, whose length is stored in `iv_length`. */
DOCA_EXPERIMENTAL const uint8_t* doca_aes_gcm_task_encrypt_get_iv(
    const struct doca_aes_gcm_task_encrypt* task, uint32_t* iv_length);
/** Changes the tag size in bytes of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_tag_size(
    struct doca_aes_gcm_task_encrypt* task, uint32_t tag_size);
/** The task's tag size in bytes. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_encrypt_get_tag_size(const struct doca_aes_gcm_task_encrypt* task);
/** Changes the size of the associated data of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_aad_size(
    struct doca_aes_gcm_task_encrypt* task, uint32_t aad_size);
/** The task's size of the associated data. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_encrypt_get_aad_size(const struct doca_aes_gcm_task_encrypt* task);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_supported(const struct doca_devinfo* devinfo);
/** The same, for this type of key. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_is_key_type_supported(
    const struct doca_devinfo* devinfo, enum doca_aes_gcm_key_type key_type);
/** The same, for a tag of 12 bytes. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_tag_96_supported(const struct doca_devinfo* devinfo);
/** The same, for a tag of 16 bytes. */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_tag_128_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_num_elem);
/** The most bytes in an IV. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_iv_len(
    const struct doca_devinfo* devinfo, uint32_t* max_iv_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_decrypt_set_conf(
    struct doca_aes_gcm* aes_gcm, doca_aes_gcm_task_decrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_decrypt_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task whose source is `aad_size` bytes of associated data, the ciphertext and the tag. It
 * appends the associated data and the plaintext, or fails with IO_FAILED if the tag is wrong. The
 * IV is copied. The context must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_decrypt_alloc_init(
    struct doca_aes_gcm* aes_gcm, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    struct doca_aes_gcm_key* key, const uint8_t* iv, uint32_t iv_length, uint32_t tag_size,
    uint32_t aad_size, union doca_data user_data, struct doca_aes_gcm_task_decrypt** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_aes_gcm_task_decrypt_as_task(
    struct doca_aes_gcm_task_decrypt* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_src(struct doca_aes_gcm_task_decrypt* task,
                                                         const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_aes_gcm_task_decrypt_get_src(
    const struct doca_aes_gcm_task_decrypt* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_dst(struct doca_aes_gcm_task_decrypt* task,
                                                         struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_aes_gcm_task_decrypt_get_dst(
    const struct doca_aes_gcm_task_decrypt* task);
/** Changes the key of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_key(struct doca_aes_gcm_task_decrypt* task,
                                                         struct doca_aes_gcm_key* key);
/** The task's key. */
DOCA_EXPERIMENTAL struct doca_aes_gcm_key* doca_aes_gcm_task_decrypt_get_key(
    const struct doca_aes_gcm_task_decrypt* task);
/** Copies a new IV into a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_iv(struct doca_aes_gcm_task_decrypt* task,
                                                        const uint8_t* iv, uint32_t iv_length);
/** The task's copy of its IV, whose length is stored in `iv_length`. */
DOCA_EXPERIMENTAL const uint8_t* doca_aes_gcm_task_decrypt_get_iv(
    const struct doca_aes_gcm_task_decrypt* task, uint32_t* iv_length);
/** Changes the tag size in bytes of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_tag_size(
    struct doca_aes_gcm_task_decrypt* task, uint32_t tag_size);
/** The task's tag size in bytes. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_decrypt_get_tag_size(const struct doca_aes_gcm_task_decrypt* task);
/** Changes the size of the associated data of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_aad_size(
    struct doca_aes_gcm_task_decrypt* task, uint32_t aad_size);
/** The task's size of the associated data. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_decrypt_get_aad_size(const struct doca_aes_gcm_task_decrypt* task);

SOFTDPU_END_C

#endif
