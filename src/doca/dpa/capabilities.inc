// What doca_caps prints.
{"dpa", ask<doca_dpa_cap_is_supported>},
