/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: the server for a card's tuning tool, which softdpu lacks. Use `softdpu flow`, which
 * needs no server.
 */
#ifndef DOCA_FLOW_TUNE_SERVER_H_
#define DOCA_FLOW_TUNE_SERVER_H_

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_flow_tune_server_cfg;

/**
 * Creates a configuration for doca_flow_tune_server_init(). The caller frees it with
 * doca_flow_tune_server_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_tune_server_cfg_create(struct doca_flow_tune_server_cfg** cfg);

/** Destroys a configuration of the tuning server. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_tune_server_cfg_destroy(struct doca_flow_tune_server_cfg* cfg);

/** Names the tuning server's configuration file. softdpu does not read the file. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_server_cfg_set_cfg_file_path(
    struct doca_flow_tune_server_cfg* cfg, const char* path);

/**
 * Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no tuning server. The checker does
 * not report the call, so a program that treats the server as optional runs cleanly.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_server_init(struct doca_flow_tune_server_cfg* cfg);

/** Does nothing, because softdpu runs no tuning server. */
DOCA_EXPERIMENTAL void doca_flow_tune_server_destroy(void);

SOFTDPU_END_C

#endif
