// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule ec_is_idle_to_destroy{
    "ec.destroy-when-idle", DOCA_ERROR_BAD_STATE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule ec_matrix_fits{"ec.bad-matrix", DOCA_ERROR_INVALID_VALUE,
                                     "a matrix is Cauchy's, Vandermonde's or raw, for 1 to 128 "
                                     "data and 1 to 32 redundancy blocks, and "
                                     "must exist when a task is submitted"};
inline constexpr Rule ec_indices_ascend{
    "ec.bad-indices", DOCA_ERROR_INVALID_VALUE,
    "list each block once, in ascending order; redundancy blocks are numbered after the data"};
inline constexpr Rule ec_loss_is_recoverable{"ec.unrecoverable", DOCA_ERROR_INVALID_VALUE,
                                             "a Cauchy matrix recovers any loss of as many blocks "
                                             "as it has redundancy blocks; others may not"};
inline constexpr Rule ec_blocks_fit{"ec.block-size", DOCA_ERROR_INVALID_VALUE,
                                    "the source holds one block for each of the matrix's inputs, "
                                    "each a multiple of 64 bytes and at "
                                    "most doca_ec_cap_get_max_block_size()"};

}  // namespace softdpu::rules
