find_package(nlohmann_json REQUIRED)
softdpu_layer(doca_argp nlohmann_json::nlohmann_json)
