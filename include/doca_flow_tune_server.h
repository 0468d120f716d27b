/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: the server of a card's tuning tool. Use `softdpu flow` instead, which needs none. */
#ifndef DOCA_FLOW_TUNE_SERVER_H_
#define DOCA_FLOW_TUNE_SERVER_H_

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_flow_tune_server_cfg;

/** Makes a configuration for doca_flow_tune_server_init(). */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_tune_server_cfg_create(struct doca_flow_tune_server_cfg** cfg);
/** May follow doca_flow_tune_server_init() at once. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_tune_server_cfg_destroy(struct doca_flow_tune_server_cfg* cfg);
/** The file is not read. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_server_cfg_set_cfg_file_path(
    struct doca_flow_tune_server_cfg* cfg, const char* path);
/** NOT_SUPPORTED, with no finding, as from an SDK that is built without the server. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_server_init(struct doca_flow_tune_server_cfg* cfg);
/** Does nothing, as no server runs. */
DOCA_EXPERIMENTAL void doca_flow_tune_server_destroy(void);

SOFTDPU_END_C

#endif
