// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule sha_algorithm_is_known{"sha.unknown-algorithm", DOCA_ERROR_INVALID_VALUE,
                                             "pass one of the DOCA_SHA_ALGORITHM_ values"};
inline constexpr Rule sha_piece_is_whole_blocks{
    "sha.piece-size", DOCA_ERROR_INVALID_VALUE,
    "make each piece but the last a multiple of doca_sha_cap_get_partial_hash_block_size(), and "
    "mark the last with doca_sha_task_partial_hash_set_is_final_buf()"};
inline constexpr Rule sha_message_is_fresh{
    "sha.message-begun", DOCA_ERROR_BAD_STATE,
    "call doca_sha_task_partial_hash_reset() before the task begins another message"};
inline constexpr Rule sha_first_piece_is_not_last{
    "sha.first-piece-final", DOCA_SUCCESS,
    "a card's result is undefined: give a message of one piece to a hash task"};

}  // namespace softdpu::rules
