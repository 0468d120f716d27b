/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * AES-GCM: authenticated encryption and decryption, with keys of 128 or 256 bits.
 */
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

/**
 * Runs inside doca_pe_progress() when an encrypt task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_aes_gcm_task_encrypt_completion_cb_t)(struct doca_aes_gcm_task_encrypt* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when a decrypt task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_aes_gcm_task_decrypt_completion_cb_t)(struct doca_aes_gcm_task_decrypt* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);

/**
 * Creates an idle AES-GCM context on `dev`. Returns DOCA_ERROR_NOT_SUPPORTED if OpenSSL is not
 * installed, or under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_create(struct doca_dev* dev,
                                                   struct doca_aes_gcm** aes_gcm);

/**
 * Destroys an AES-GCM context. Returns DOCA_ERROR_BAD_STATE unless the context is idle, and
 * DOCA_ERROR_IN_USE until its keys are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_destroy(struct doca_aes_gcm* aes_gcm);

/**
 * Returns the AES-GCM object as a context, to connect, start and stop. The result is the object
 * itself, and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_aes_gcm_as_ctx(struct doca_aes_gcm* aes_gcm);

/** Gets the most tasks of one type that the context may be configured for. */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_get_max_num_tasks(struct doca_aes_gcm* aes_gcm,
                                                                  uint32_t* max_num_tasks);

/**
 * Creates a key from a copy of the 16 or 32 bytes at `raw_key`, which the program may then wipe.
 * The context may be in any state. Free the key with doca_aes_gcm_key_destroy() before destroying
 * the context. Returns DOCA_ERROR_NOT_SUPPORTED for an unknown `raw_key_type`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_key_create(struct doca_aes_gcm* aes_gcm,
                                                       const void* raw_key,
                                                       enum doca_aes_gcm_key_type raw_key_type,
                                                       struct doca_aes_gcm_key** key);

/**
 * Destroys a key. Tasks in flight still finish with it, and its bytes are wiped once they have. A
 * task that is submitted with the key afterwards fails.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_key_destroy(struct doca_aes_gcm_key* key);

/**
 * Returns DOCA_SUCCESS if the device supports encrypt tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device can encrypt with keys of `key_type`, or
 * DOCA_ERROR_NOT_SUPPORTED for an unknown type or under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_is_key_type_supported(
    const struct doca_devinfo* devinfo, enum doca_aes_gcm_key_type key_type);

/**
 * Returns DOCA_SUCCESS if the device supports encrypt tasks with a 12-byte tag, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_tag_96_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device supports encrypt tasks with a 16-byte tag, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_encrypt_is_tag_128_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that the source of an encrypt task may hold. Returns DOCA_ERROR_NOT_SUPPORTED
 * under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of an encrypt task may have. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_num_elem);

/**
 * Gets the most bytes that the IV of an encrypt task may have, which is 12. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_iv_len(
    const struct doca_devinfo* devinfo, uint32_t* max_iv_len);

/**
 * Sets the success and error callbacks of encrypt tasks, and lets the program allocate `num_tasks`
 * such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless the context
 * is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_aes_gcm_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_encrypt_set_conf(
    struct doca_aes_gcm* aes_gcm, doca_aes_gcm_task_encrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_encrypt_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that encrypts with `key`. The data of `src_buff` is `aad_size` bytes of
 * associated data followed by the plaintext. The task appends the associated data, the ciphertext
 * and the tag to `dst_buff`.
 *
 * The IV is copied, and should have 12 bytes. An IV above 12 bytes, or a `tag_size` other than 12
 * or 16, makes the task end with DOCA_ERROR_IO_FAILED. The task takes no reference to its buffers.
 * Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for encrypt tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated. Returns DOCA_ERROR_INVALID_VALUE if `iv` is
 * NULL and `iv_length` is not 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_encrypt_alloc_init(
    struct doca_aes_gcm* aes_gcm, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    struct doca_aes_gcm_key* key, const uint8_t* iv, uint32_t iv_length, uint32_t tag_size,
    uint32_t aad_size, union doca_data user_data, struct doca_aes_gcm_task_encrypt** task);

/** Returns the encrypt task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_aes_gcm_task_encrypt_as_task(
    struct doca_aes_gcm_task_encrypt* task);

/**
 * Sets the encrypt task's source buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_src(struct doca_aes_gcm_task_encrypt* task,
                                                         const struct doca_buf* src_buff);

/** Returns the encrypt task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_aes_gcm_task_encrypt_get_src(
    const struct doca_aes_gcm_task_encrypt* task);

/**
 * Sets the encrypt task's destination buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_dst(struct doca_aes_gcm_task_encrypt* task,
                                                         struct doca_buf* dst_buff);

/** Returns the encrypt task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_aes_gcm_task_encrypt_get_dst(
    const struct doca_aes_gcm_task_encrypt* task);

/**
 * Sets the encrypt task's key. While the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_key(struct doca_aes_gcm_task_encrypt* task,
                                                         struct doca_aes_gcm_key* key);

/** Returns the encrypt task's key. */
DOCA_EXPERIMENTAL struct doca_aes_gcm_key* doca_aes_gcm_task_encrypt_get_key(
    const struct doca_aes_gcm_task_encrypt* task);

/**
 * Copies a new IV into the encrypt task. It should have 12 bytes, and a longer one makes the task
 * fail. While the task is submitted, or if `iv` is NULL and `iv_length` is not 0, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_iv(struct doca_aes_gcm_task_encrypt* task,
                                                        const uint8_t* iv, uint32_t iv_length);

/** Returns the encrypt task's own copy of its IV, and stores that copy's length in `iv_length`. */
DOCA_EXPERIMENTAL const uint8_t* doca_aes_gcm_task_encrypt_get_iv(
    const struct doca_aes_gcm_task_encrypt* task, uint32_t* iv_length);

/**
 * Sets the encrypt task's tag size in bytes, which must be 12 or 16. While the task is submitted,
 * the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_tag_size(
    struct doca_aes_gcm_task_encrypt* task, uint32_t tag_size);

/** Returns the encrypt task's tag size in bytes. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_encrypt_get_tag_size(const struct doca_aes_gcm_task_encrypt* task);

/**
 * Sets the encrypt task's number of bytes of associated data. While the task is submitted, the call
 * is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_encrypt_set_aad_size(
    struct doca_aes_gcm_task_encrypt* task, uint32_t aad_size);

/** Returns the encrypt task's number of bytes of associated data. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_encrypt_get_aad_size(const struct doca_aes_gcm_task_encrypt* task);

/**
 * Returns DOCA_SUCCESS if the device supports decrypt tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device can decrypt with keys of `key_type`, or
 * DOCA_ERROR_NOT_SUPPORTED for an unknown type or under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_is_key_type_supported(
    const struct doca_devinfo* devinfo, enum doca_aes_gcm_key_type key_type);

/**
 * Returns DOCA_SUCCESS if the device supports decrypt tasks with a 12-byte tag, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_tag_96_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device supports decrypt tasks with a 16-byte tag, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_aes_gcm_cap_task_decrypt_is_tag_128_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that the source of a decrypt task may hold. Returns DOCA_ERROR_NOT_SUPPORTED
 * under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of a decrypt task may have. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_num_elem);

/**
 * Gets the most bytes that the IV of a decrypt task may have, which is 12. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_iv_len(
    const struct doca_devinfo* devinfo, uint32_t* max_iv_len);

/**
 * Sets the success and error callbacks of decrypt tasks, and lets the program allocate `num_tasks`
 * such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless the context
 * is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_aes_gcm_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_decrypt_set_conf(
    struct doca_aes_gcm* aes_gcm, doca_aes_gcm_task_decrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_decrypt_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that decrypts with `key`. The data of `src_buff` is `aad_size` bytes of
 * associated data, the ciphertext and the tag. The task appends the associated data and the
 * plaintext to `dst_buff`. If the tag is wrong, the task ends with DOCA_ERROR_IO_FAILED, and the
 * program must not use the bytes written to the destination.
 *
 * The IV is copied, and should have 12 bytes. An IV above 12 bytes, or a `tag_size` other than 12
 * or 16, makes the task end with DOCA_ERROR_IO_FAILED. The task takes no reference to its buffers.
 * Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for decrypt tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated. Returns DOCA_ERROR_INVALID_VALUE if `iv` is
 * NULL and `iv_length` is not 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_aes_gcm_task_decrypt_alloc_init(
    struct doca_aes_gcm* aes_gcm, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    struct doca_aes_gcm_key* key, const uint8_t* iv, uint32_t iv_length, uint32_t tag_size,
    uint32_t aad_size, union doca_data user_data, struct doca_aes_gcm_task_decrypt** task);

/** Returns the decrypt task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_aes_gcm_task_decrypt_as_task(
    struct doca_aes_gcm_task_decrypt* task);

/**
 * Sets the decrypt task's source buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_src(struct doca_aes_gcm_task_decrypt* task,
                                                         const struct doca_buf* src_buff);

/** Returns the decrypt task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_aes_gcm_task_decrypt_get_src(
    const struct doca_aes_gcm_task_decrypt* task);

/**
 * Sets the decrypt task's destination buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_dst(struct doca_aes_gcm_task_decrypt* task,
                                                         struct doca_buf* dst_buff);

/** Returns the decrypt task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_aes_gcm_task_decrypt_get_dst(
    const struct doca_aes_gcm_task_decrypt* task);

/**
 * Sets the decrypt task's key. While the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_key(struct doca_aes_gcm_task_decrypt* task,
                                                         struct doca_aes_gcm_key* key);

/** Returns the decrypt task's key. */
DOCA_EXPERIMENTAL struct doca_aes_gcm_key* doca_aes_gcm_task_decrypt_get_key(
    const struct doca_aes_gcm_task_decrypt* task);

/**
 * Copies a new IV into the decrypt task. It should have 12 bytes, and a longer one makes the task
 * fail. While the task is submitted, or if `iv` is NULL and `iv_length` is not 0, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_iv(struct doca_aes_gcm_task_decrypt* task,
                                                        const uint8_t* iv, uint32_t iv_length);

/** Returns the decrypt task's own copy of its IV, and stores that copy's length in `iv_length`. */
DOCA_EXPERIMENTAL const uint8_t* doca_aes_gcm_task_decrypt_get_iv(
    const struct doca_aes_gcm_task_decrypt* task, uint32_t* iv_length);

/**
 * Sets the decrypt task's tag size in bytes, which must be 12 or 16. While the task is submitted,
 * the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_tag_size(
    struct doca_aes_gcm_task_decrypt* task, uint32_t tag_size);

/** Returns the decrypt task's tag size in bytes. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_decrypt_get_tag_size(const struct doca_aes_gcm_task_decrypt* task);

/**
 * Sets the decrypt task's number of bytes of associated data. While the task is submitted, the call
 * is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_aes_gcm_task_decrypt_set_aad_size(
    struct doca_aes_gcm_task_decrypt* task, uint32_t aad_size);

/** Returns the decrypt task's number of bytes of associated data. */
DOCA_EXPERIMENTAL uint32_t
doca_aes_gcm_task_decrypt_get_aad_size(const struct doca_aes_gcm_task_decrypt* task);

SOFTDPU_END_C

#endif
