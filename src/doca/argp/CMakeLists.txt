# SPDX-License-Identifier: Apache-2.0
find_package(nlohmann_json REQUIRED)
softdpu_doca_library(argp HEADERS doca_argp.h LINKS nlohmann_json::nlohmann_json)
