/* SPDX-License-Identifier: Apache-2.0 */
#include <doca_dpa_dev.h>

__dpa_rpc__ uint64_t charge_for(uint64_t bytes, uint64_t tariff) { return bytes * tariff; }
