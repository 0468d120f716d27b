// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

/// The rules that hold for every library. Each library keeps its own in its folder.
namespace softdpu::rules {

inline constexpr Rule handle_not_null{"handle.null", DOCA_ERROR_INVALID_VALUE,
                                      "pass a handle that a successful call gave you"};
inline constexpr Rule handle_is_known{"handle.unknown", DOCA_ERROR_INVALID_VALUE,
                                      "pass a handle that a successful call gave you"};
inline constexpr Rule handle_is_live{"handle.destroyed", DOCA_ERROR_INVALID_VALUE,
                                     "do not use a handle after its object is destroyed"};
inline constexpr Rule handle_has_type{"handle.wrong-type", DOCA_ERROR_INVALID_VALUE,
                                      "pass a handle of the type that the function takes"};
inline constexpr Rule object_is_own{"object.inherited", DOCA_ERROR_BAD_STATE,
                                    "a forked child opens its own devices and makes its own "
                                    "objects; leave the parent's to the parent"};
inline constexpr Rule argument_not_null{"argument.null", DOCA_ERROR_INVALID_VALUE,
                                        "pass a valid pointer"};
inline constexpr Rule objects_are_destroyed{
    "object.leaked", DOCA_SUCCESS,
    "destroy what you create; in a program that runs for long, leaks use up the card's resources"};
inline constexpr Rule hardware_is_modelled{
    "hardware.not-modelled", DOCA_ERROR_NOT_SUPPORTED,
    "check the capability first; docs/reference/coverage.md lists what softdpu leaves out"};
inline constexpr Rule setting_is_valid{"setting.invalid", DOCA_ERROR_INITIALIZATION,
                                       "see `softdpu run --help` for the settings"};
inline constexpr Rule memory_suffices{"system.out-of-memory", DOCA_ERROR_NO_MEMORY,
                                      "free some memory, or ask for less"};
inline constexpr Rule system_call_works{"system.call-failed", DOCA_ERROR_OPERATING_SYSTEM,
                                        "check the process's limits and permissions"};
inline constexpr Rule nothing_unexpected{
    "internal.exception", DOCA_ERROR_UNEXPECTED,
    "callbacks must not throw; if none did, this is a bug in softdpu"};
inline constexpr Rule card_has_feature{"card.lacks-feature", DOCA_ERROR_NOT_SUPPORTED,
                                       "ask the capability query first, or run without --card"};
inline constexpr Rule locked_memory_suffices{"memory.lock-limit", DOCA_SUCCESS,
                                             "a card pins registered memory, and would refuse "
                                             "this: raise `ulimit -l` wherever the program runs"};
inline constexpr Rule process_survives{"process.crashed", DOCA_ERROR_UNEXPECTED,
                                       "run the program under gdb or AddressSanitizer"};

}  // namespace softdpu::rules
