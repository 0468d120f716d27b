// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"dpa", ask<doca_dpa_cap_is_supported>},
