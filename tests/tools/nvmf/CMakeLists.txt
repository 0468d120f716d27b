find_package(nlohmann_json REQUIRED)

# The tests send capsules of their own, through the host's queues on the software device.
softdpu_test(nvmf LIBRARIES nvmf_host nvmf_target softdpu_verbs_preload nlohmann_json::nlohmann_json)
add_dependencies(nvmf_test softdpu_command softdpu_nvmf)
