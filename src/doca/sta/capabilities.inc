// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"sta", ask<doca_sta_cap_is_supported>},
{"max_devs", ask<doca_sta_get_max_devs>},
{"max_subsys", ask<doca_sta_get_max_subsys>},
{"max_ns_per_subs", ask<doca_sta_get_max_ns_per_subs>},
{"max_qps", ask<doca_sta_get_max_qps>},
{"max_io_threads", ask<doca_sta_get_max_io_threads>},
{"max_be", ask<doca_sta_get_max_be>},
{"max_qs_per_be", ask<doca_sta_get_max_qs_per_be>},
{"max_io_size", ask<doca_sta_get_max_io_size>},
{"max_ioccsz", ask<doca_sta_get_max_ioccsz>},
{"max_iorcsz", ask<doca_sta_get_max_iorcsz>},
{"max_icdoff", ask<doca_sta_get_max_icdoff>},
