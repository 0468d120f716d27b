/* SPDX-License-Identifier: Apache-2.0 */
/* The command-line parser. A process has one, and one thread at a time may use it. */
#ifndef DOCA_ARGP_H_
#define DOCA_ARGP_H_

#include <stdarg.h>

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_log.h>

SOFTDPU_BEGIN_C

/** A flag, and a command with flags and commands of its own. */
struct doca_argp_param;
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

/** Callbacks run inside doca_argp_start(), which stops at the first error and returns it. */
typedef doca_error_t (*doca_argp_param_cb_t)(void* value, void* config);
typedef doca_error_t (*doca_argp_cmd_cb_t)(void* config);
typedef doca_error_t (*doca_argp_validation_cb_t)(void* config);
typedef doca_error_t (*doca_argp_dpdk_cb_t)(int argc, char** argv);
typedef doca_error_t (*doca_argp_logger_cb_t)(enum doca_log_level level, const char* format,
                                              va_list args);
typedef doca_error_t (*doca_argp_dev_open_cb_t)(struct doca_devinfo* devinfo, void* usr_ctx,
                                                struct doca_dev** dev);

/** Makes the parser. With no name it takes one from argv. Callbacks get `program_config`. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_init(const char* program_name, void* program_config);

/** Checks the arguments, then calls back for each. --help and --version end the process. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_start(int argc, char** argv);

/** Frees the parser and all that was registered with it. A callback may call it, then exit. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_destroy(void);

/** Prints the help of the program, or of the command that was given, on stdout. */
DOCA_EXPERIMENTAL void doca_argp_usage(void);

/** The level that the arguments gave, or else the global one. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_get_log_level(int* log_level);
DOCA_EXPERIMENTAL doca_error_t doca_argp_get_sdk_log_level(int* log_level);

/** Answers --version in the parser's place. If it returns, parsing goes on. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_version_callback(doca_argp_param_cb_t callback);

/** Runs last, to check the configuration as a whole. */
DOCA_EXPERIMENTAL doca_error_t
doca_argp_register_validation_callback(doca_argp_validation_cb_t callback);

/** Sends complaints about the arguments to `callback` instead of stderr, or stops doing so. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_logger_callback(doca_argp_logger_cb_t callback);
DOCA_EXPERIMENTAL doca_error_t doca_argp_disable_logger_callback(void);

/** Opens the devices that flags name, in place of doca_dev_open(). */
DOCA_EXPERIMENTAL doca_error_t
doca_argp_register_dev_open_callback(doca_argp_dev_open_cb_t callback, void* usr_ctx);

/** Hands the arguments before "--" to `callback`. They last until doca_argp_destroy(). */
DOCA_EXPERIMENTAL void doca_argp_set_dpdk_program(doca_argp_dpdk_cb_t callback);

/** Makes a flag, or frees one that was never registered. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_param_create(struct doca_argp_param** param);
DOCA_EXPERIMENTAL doca_error_t doca_argp_param_destroy(struct doca_argp_param* param);

/** A flag needs a name of either kind, a description, a type and a callback. Text is copied. */
DOCA_EXPERIMENTAL void doca_argp_param_set_short_name(struct doca_argp_param* param,
                                                      const char* name);
DOCA_EXPERIMENTAL void doca_argp_param_set_long_name(struct doca_argp_param* param,
                                                     const char* name);
DOCA_EXPERIMENTAL void doca_argp_param_set_description(struct doca_argp_param* param,
                                                       const char* description);
DOCA_EXPERIMENTAL void doca_argp_param_set_type(struct doca_argp_param* param,
                                                enum doca_argp_type type);
DOCA_EXPERIMENTAL void doca_argp_param_set_callback(struct doca_argp_param* param,
                                                    doca_argp_param_cb_t callback);

/** How the help shows the flag's value, such as "<path>". */
DOCA_EXPERIMENTAL void doca_argp_param_set_arguments(struct doca_argp_param* param,
                                                     const char* arguments);

/** The flag must be given. */
DOCA_EXPERIMENTAL void doca_argp_param_set_mandatory(struct doca_argp_param* param);
/** A JSON file may not give it. */
DOCA_EXPERIMENTAL void doca_argp_param_set_cli_only(struct doca_argp_param* param);
/** It may be repeated; a JSON file gives its values as an array. */
DOCA_EXPERIMENTAL void doca_argp_param_set_multiplicity(struct doca_argp_param* param);
/** It must be the program's only flag, and then none is mandatory. */
DOCA_EXPERIMENTAL void doca_argp_param_set_singular(struct doca_argp_param* param);
/** The commands below its own take it too. */
DOCA_EXPERIMENTAL void doca_argp_param_set_inherited(struct doca_argp_param* param);
/** The help leaves it out. */
DOCA_EXPERIMENTAL void doca_argp_param_set_hidden(struct doca_argp_param* param);

/** Makes a command, or frees one that was never registered, with all that it holds. */
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_create(struct doca_argp_cmd** cmd);
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_destroy(struct doca_argp_cmd* cmd);

/** A command needs a name and a description. Its callback runs before those of its flags. */
DOCA_EXPERIMENTAL void doca_argp_cmd_set_name(struct doca_argp_cmd* cmd, const char* name);
DOCA_EXPERIMENTAL void doca_argp_cmd_set_description(struct doca_argp_cmd* cmd,
                                                     const char* description);
DOCA_EXPERIMENTAL void doca_argp_cmd_set_callback(struct doca_argp_cmd* cmd,
                                                  doca_argp_cmd_cb_t callback);
DOCA_EXPERIMENTAL void doca_argp_cmd_set_hidden(struct doca_argp_cmd* cmd);

/**
 * Each adds a flag or a command to the program, or to a command that is not registered yet.
 * It takes the input over, and frees it if it refuses it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_param(struct doca_argp_param* input_param);
DOCA_EXPERIMENTAL doca_error_t doca_argp_register_cmd(struct doca_argp_cmd* input_cmd);
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_register_param(struct doca_argp_cmd* cmd,
                                                            struct doca_argp_param* input_param);
DOCA_EXPERIMENTAL doca_error_t doca_argp_cmd_register_cmd(struct doca_argp_cmd* cmd,
                                                          struct doca_argp_cmd* input_cmd);

SOFTDPU_END_C

#endif
