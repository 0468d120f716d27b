// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule aes_gcm_is_idle_to_destroy{
    "aes-gcm.destroy-when-idle", DOCA_ERROR_BAD_STATE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule aes_gcm_keys_go_first{"aes-gcm.keys-remain", DOCA_ERROR_IN_USE,
                                            "destroy a context's keys before the context"};
inline constexpr Rule aes_gcm_key_type_is_known{
    "aes-gcm.key-type", DOCA_ERROR_NOT_SUPPORTED,
    "pass DOCA_AES_GCM_KEY_128 or DOCA_AES_GCM_KEY_256"};
inline constexpr Rule aes_gcm_settings_fit{"aes-gcm.bad-setting", DOCA_ERROR_INVALID_VALUE,
                                           "a task needs a live key, an IV of at most 12 bytes, a "
                                           "tag of 12 or 16, and a source that holds "
                                           "the associated data and, to decrypt, the tag"};
inline constexpr Rule aes_gcm_tag_matches{
    "aes-gcm.wrong-tag", DOCA_ERROR_IO_FAILED,
    "decrypt with the key, IV, tag size and associated data that encrypted; do not use the "
    "destination's bytes"};
inline constexpr Rule aes_gcm_iv_is_whole{"aes-gcm.short-iv", DOCA_SUCCESS,
                                          "use 12 bytes; what a card makes of fewer is not known"};
inline constexpr Rule aes_gcm_iv_is_fresh{
    "aes-gcm.iv-reused", DOCA_SUCCESS,
    "two messages under one key and IV reveal each other and allow forgeries: count the IV up"};

}  // namespace softdpu::rules
