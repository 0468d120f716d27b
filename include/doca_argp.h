/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The command-line parser. A process has one parser, which one thread at a time may use.
 */
#ifndef DOCA_ARGP_H_
#define DOCA_ARGP_H_

#include <stdarg.h>

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_log.h>

SOFTDPU_BEGIN_C

/** A flag of the program or of a command. */
struct doca_argp_param;

/** A command, which may have flags and commands of its own. */
struct doca_argp_cmd;

/** What a flag's value is, and so what its callback's first argument points to. */
enum doca_argp_type {
  DOCA_ARGP_TYPE_UNKNOWN = 0,
  DOCA_ARGP_TYPE_STRING = 1,     /* char */
  DOCA_ARGP_TYPE_INT = 2,        /* int */
  DOCA_ARGP_TYPE_BOOLEAN = 3,    /* bool; on the command line the flag takes no value */
  DOCA_ARGP_TYPE_DEVICE = 4,     /* doca_argp_device_ctx, from "pci/03:00.0" or "aux/2" */
  DOCA_ARGP_TYPE_DEVICE_REP = 5, /* doca_argp_device_rep_ctx, from "pci/03:00.0,pf0vf0" */
  DOCA_ARGP_TYPE_DOUBLE = 6,     /* double */
  DOCA_ARGP_TYPE_JSON_OBJ = 7,   /* only so that older programs compile; it cannot be registered */
};

/** An open device, which the program closes. `devargs` is what followed its name, or NULL. */
struct doca_argp_device_ctx {
  struct doca_dev* dev;
  const char* devargs;
};

/** An open representor and its open device. The program closes both. */
struct doca_argp_device_rep_ctx {
  struct doca_argp_device_ctx dev_ctx;
  struct doca_dev_rep* dev_rep;
};

/**
 * Receives a flag's value inside doca_argp_start(). The flag's type says what `value` points to. An
 * error ends the parsing, and doca_argp_start() returns it.
 */
typedef doca_error_t (*doca_argp_param_cb_t)(void* value, void* config);

/** Runs inside doca_argp_start() when its command is given. An error ends the parsing. */
typedef doca_error_t (*doca_argp_cmd_cb_t)(void* config);

/** Checks the whole configuration, as the last step of doca_argp_start(). */
typedef doca_error_t (*doca_argp_validation_cb_t)(void* config);

/** Receives the arguments for DPDK, with the program's name in `argv[0]`. */
typedef doca_error_t (*doca_argp_dpdk_cb_t)(int argc, char** argv);

/** Receives a message about a mistake in the arguments, as a printf format and its arguments. */
typedef doca_error_t (*doca_argp_logger_cb_t)(enum doca_log_level level, const char* format,
                                              va_list args);

/** Opens the device that a flag names, and stores it in `dev`. */
typedef doca_error_t (*doca_argp_dev_open_cb_t)(struct doca_devinfo* devinfo, void* usr_ctx,
                                                struct doca_dev** dev);

/**
 * Creates the process's parser. The help shows `program_name`, or the file name in `argv[0]` if
 * that is NULL. The callbacks of flags and commands receive `program_config`. Returns
 * DOCA_ERROR_BAD_STATE if the parser exists already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_init(const char* program_name, void* program_config);

/**
 * Parses the command line, and the JSON file that `--json` names. It checks flag names and numbers
 * first, and then calls the callbacks of the commands and flags in the order given, the DPDK
 * callback and the validation callback. `--help` prints the help and exits the process. `--version`
 * prints the version and exits, unless the program has a version callback.
 *
 * Returns the first error that a callback returns. It also returns DOCA_ERROR_NOT_SUPPORTED for an
 * unknown flag, command or JSON key; DOCA_ERROR_INVALID_VALUE for a bad value, or a flag that is
 * missing, repeated or not allowed with another; DOCA_ERROR_IO_FAILED if the JSON file cannot be
 * read or parsed; DOCA_ERROR_NOT_FOUND if a flag names a device or representor that does not exist;
 * and DOCA_ERROR_BAD_STATE before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_start(int argc, char** argv);

/**
 * Frees the parser, every registered flag and command, and the strings that were passed to
 * callbacks as string values or DPDK arguments. A callback may call it before exiting the process.
 * Returns DOCA_ERROR_BAD_STATE if there is no parser.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_destroy(void);

/**
 * Prints the help on stdout: that of the command that doca_argp_start() found, or otherwise that of
 * the program. It needs the parser that doca_argp_init() creates.
 */
DOCA_EXPERIMENTAL void doca_argp_usage(void);

/** Gets the level that `--log-level` gave, or the global lower limit if the flag was not given. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_get_log_level(int* log_level);

/**
 * Gets the level that `--sdk-log-level` gave, or the global SDK limit if the flag was not given.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_get_sdk_log_level(int* log_level);

/**
 * Makes `--version` call `callback` instead of printing the version and exiting. If the callback
 * returns DOCA_SUCCESS, parsing continues. Returns DOCA_ERROR_BAD_STATE before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_version_callback(doca_argp_param_cb_t callback);

/**
 * Sets a callback that doca_argp_start() calls after all the others, to check the configuration as
 * a whole. Returns DOCA_ERROR_BAD_STATE before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_argp_register_validation_callback(doca_argp_validation_cb_t callback);

/**
 * Sends the parser's messages about mistakes in the arguments to `callback` instead of stderr.
 * Returns DOCA_ERROR_ALREADY_EXIST if a logger callback is registered, and DOCA_ERROR_BAD_STATE
 * before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_logger_callback(doca_argp_logger_cb_t callback);

/**
 * Removes the logger callback, so that the parser's messages go to stderr again. Returns
 * DOCA_ERROR_BAD_STATE if no logger callback is registered.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_disable_logger_callback(void);

/**
 * Makes the parser call `callback`, with `usr_ctx`, instead of doca_dev_open() to open each device
 * that a flag names. Returns DOCA_ERROR_BAD_STATE before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_argp_register_dev_open_callback(doca_argp_dev_open_cb_t callback, void* usr_ctx);

/**
 * Makes doca_argp_start() pass `callback` the arguments before `--`, and those of the JSON file's
 * DPDK section. Without a `--`, the whole command line is the program's own. The parser owns the
 * arguments until doca_argp_destroy(). Call this after doca_argp_init().
 */
DOCA_EXPERIMENTAL void doca_argp_set_dpdk_program(doca_argp_dpdk_cb_t callback);

/**
 * Creates a flag, which the program owns until it registers the flag. Before that, the flag needs a
 * short or long name, a description, a type and a callback. Returns DOCA_ERROR_BAD_STATE before
 * doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_param_create(struct doca_argp_param** param);

/** Frees a flag that was never registered. Returns DOCA_ERROR_BAD_STATE for a registered flag. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_param_destroy(struct doca_argp_param* param);

/** Sets the flag's name after one dash, which may have several letters. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_param_set_short_name(struct doca_argp_param* param,
                                                      const char* name);

/** Sets the flag's name after two dashes, which is also its JSON key. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_param_set_long_name(struct doca_argp_param* param,
                                                     const char* name);

/** Sets the flag's description in the help. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_param_set_description(struct doca_argp_param* param,
                                                       const char* description);

/**
 * Sets the type of the flag's value, which decides what its callback's first argument points to.
 */
DOCA_EXPERIMENTAL void doca_argp_param_set_type(struct doca_argp_param* param,
                                                enum doca_argp_type type);

/** Sets the callback that doca_argp_start() calls with each value of the flag. */
DOCA_EXPERIMENTAL void doca_argp_param_set_callback(struct doca_argp_param* param,
                                                    doca_argp_param_cb_t callback);

/** Sets how the help shows the flag's value, such as `<path>`. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_param_set_arguments(struct doca_argp_param* param,
                                                     const char* arguments);

/**
 * Makes doca_argp_start() return DOCA_ERROR_INVALID_VALUE unless the command line or the JSON file
 * gives the flag.
 */
DOCA_EXPERIMENTAL void doca_argp_param_set_mandatory(struct doca_argp_param* param);

/**
 * Allows the flag on the command line only. If a JSON file gives it, doca_argp_start() returns
 * DOCA_ERROR_NOT_SUPPORTED.
 */
DOCA_EXPERIMENTAL void doca_argp_param_set_cli_only(struct doca_argp_param* param);

/**
 * Allows the flag to be repeated, with one call of its callback for each value. A JSON file gives
 * the values as an array.
 */
DOCA_EXPERIMENTAL void doca_argp_param_set_multiplicity(struct doca_argp_param* param);

/**
 * Forbids giving the flag together with any other of the program's flags; the built-in flags are
 * still allowed. When this flag is given, mandatory flags are not required.
 */
DOCA_EXPERIMENTAL void doca_argp_param_set_singular(struct doca_argp_param* param);

/** Makes every command below the flag's own command, or below the program, accept the flag too. */
DOCA_EXPERIMENTAL void doca_argp_param_set_inherited(struct doca_argp_param* param);

/** Leaves the flag out of the help. */
DOCA_EXPERIMENTAL void doca_argp_param_set_hidden(struct doca_argp_param* param);

/**
 * Creates a command, which the program owns until it registers the command. Before that, the
 * command needs a name and a description. Returns DOCA_ERROR_BAD_STATE before doca_argp_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_create(struct doca_argp_cmd** cmd);

/**
 * Frees a command that was never registered, with the flags and commands that it holds. Returns
 * DOCA_ERROR_BAD_STATE for a registered command.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_destroy(struct doca_argp_cmd* cmd);

/** Sets the word that selects the command on the command line. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_cmd_set_name(struct doca_argp_cmd* cmd, const char* name);

/** Sets the command's description in the help. The text is copied. */
DOCA_EXPERIMENTAL void doca_argp_cmd_set_description(struct doca_argp_cmd* cmd,
                                                     const char* description);

/**
 * Sets an optional callback that runs when the command is given, before the callbacks of the
 * command's flags.
 */
DOCA_EXPERIMENTAL void doca_argp_cmd_set_callback(struct doca_argp_cmd* cmd,
                                                  doca_argp_cmd_cb_t callback);

/** Leaves the command out of the help. */
DOCA_EXPERIMENTAL void doca_argp_cmd_set_hidden(struct doca_argp_cmd* cmd);

/**
 * Adds a flag to the program. The parser takes ownership of `input_param`, and frees it on failure
 * unless it was registered before.
 *
 * Returns DOCA_ERROR_INITIALIZATION if the flag lacks a name, description, type or callback;
 * DOCA_ERROR_NOT_SUPPORTED if its type is DOCA_ARGP_TYPE_JSON_OBJ; and DOCA_ERROR_BAD_STATE if it
 * is already registered or there is no parser.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_param(struct doca_argp_param* input_param);

/**
 * Adds a command to the program. Add the command's own flags and commands first. The parser takes
 * ownership of `input_cmd`, and frees it on failure unless it was registered before.
 *
 * Returns DOCA_ERROR_INITIALIZATION if the command lacks a name or description, and
 * DOCA_ERROR_BAD_STATE if it is already registered or there is no parser.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_cmd(struct doca_argp_cmd* input_cmd);

/**
 * Adds a flag to `cmd`, which must not be registered yet. The command takes ownership of
 * `input_param`, and frees it on failure unless it was registered before.
 *
 * Returns DOCA_ERROR_INITIALIZATION if the flag lacks a name, description, type or callback;
 * DOCA_ERROR_NOT_SUPPORTED if its type is DOCA_ARGP_TYPE_JSON_OBJ; and DOCA_ERROR_BAD_STATE if the
 * flag or `cmd` is already registered.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_register_param(struct doca_argp_cmd* cmd,
                                                            struct doca_argp_param* input_param);

/**
 * Adds `input_cmd` as a subcommand of `cmd`, which must not be registered yet. `cmd` takes
 * ownership of `input_cmd`, and frees it on failure unless it was registered before or is `cmd`
 * itself.
 *
 * Returns DOCA_ERROR_INITIALIZATION if `input_cmd` lacks a name or description, and
 * DOCA_ERROR_BAD_STATE if either command is already registered or they are one command.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_register_cmd(struct doca_argp_cmd* cmd,
                                                          struct doca_argp_cmd* input_cmd);

SOFTDPU_END_C

#endif
