// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

/// What dpacc warns of. Such code builds and runs here, and may do neither on a card.
namespace softdpu::rules {

inline constexpr Rule dpacc_integers_only{
    "dpacc.floating-point", DOCA_SUCCESS,
    "the DPA has no floating-point unit: use integers, or the fixed-point functions of "
    "dpaintrin.h"};
inline constexpr Rule dpacc_stack_suffices{
    "dpacc.stack-size", DOCA_SUCCESS,
    "keep large arrays in DPA memory, in thread-local storage or in globals"};

}  // namespace softdpu::rules
