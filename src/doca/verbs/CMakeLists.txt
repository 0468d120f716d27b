softdpu_doca_library(verbs HEADERS doca_verbs.h doca_verbs_bridge.h SINCE 1)
