/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <doca_dpa.h>

extern "C" {
extern doca_dpa_app* limits_app;
doca_dpa_func_t log_and_double, add_one;
}
