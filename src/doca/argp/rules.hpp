// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

// For the program's author.
inline constexpr Rule argp_is_initialised{
    "argp.not-initialised", DOCA_ERROR_BAD_STATE,
    "use the parser between doca_argp_init() and doca_argp_destroy()"};
inline constexpr Rule argp_init_once{
    "argp.init-once", DOCA_ERROR_BAD_STATE,
    "call doca_argp_destroy() before initialising the parser again"};
inline constexpr Rule argp_is_complete{
    "argp.incomplete", DOCA_ERROR_INITIALIZATION,
    "a flag needs a name, a description, a type and a callback; a command needs the first two"};
inline constexpr Rule argp_type_is_supported{"argp.unsupported-type", DOCA_ERROR_NOT_SUPPORTED,
                                             "take a string, and parse it in the callback"};
inline constexpr Rule argp_is_unregistered{
    "argp.already-registered", DOCA_ERROR_BAD_STATE,
    "fill a command before registering it; once registered, a flag or command is the parser's"};
inline constexpr Rule argp_one_logger{"argp.logger-exists", DOCA_ERROR_ALREADY_EXIST,
                                      "call doca_argp_disable_logger_callback() first"};
inline constexpr Rule argp_has_logger{"argp.no-logger", DOCA_ERROR_BAD_STATE,
                                      "disable a logger callback only after registering one"};

// For the person who runs it.
inline constexpr Rule argp_flag_is_known{"argp.unknown-flag", DOCA_ERROR_NOT_SUPPORTED,
                                         "--help lists the flags and commands"};
inline constexpr Rule argp_value_is_valid{"argp.bad-value", DOCA_ERROR_INVALID_VALUE,
                                          "--help describes each flag"};
inline constexpr Rule argp_flag_once{"argp.repeated-flag", DOCA_ERROR_INVALID_VALUE,
                                     "give this flag once"};
inline constexpr Rule argp_flag_alone{"argp.singular-flag", DOCA_ERROR_INVALID_VALUE,
                                      "give this flag on its own"};
inline constexpr Rule argp_flag_is_given{"argp.missing-flag", DOCA_ERROR_INVALID_VALUE,
                                         "give every mandatory flag; --help marks them"};
inline constexpr Rule argp_json_is_readable{"argp.bad-json", DOCA_ERROR_IO_FAILED,
                                            "docs/libraries/log-and-argp.md describes the file"};
inline constexpr Rule argp_device_exists{
    "argp.no-such-device", DOCA_ERROR_NOT_FOUND,
    "`softdpu devices` lists them; choose a side with --side, or rename them with --profile"};
/// Reported with the code that the callback returned.
inline constexpr Rule argp_callback_accepts{"argp.refused", DOCA_ERROR_INVALID_VALUE,
                                            "see the program's own messages, and --help"};

}  // namespace softdpu::rules
