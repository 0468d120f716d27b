# SPDX-License-Identifier: Apache-2.0
find_package(nlohmann_json REQUIRED)

# The tests send capsules of their own, through the host's queues on the software device.
softdpu_test(nvmf LIBRARIES nvmf_host nvmf_target softdpu_verbs_preload nlohmann_json::nlohmann_json)
add_dependencies(nvmf_test softdpu_command softdpu_nvmf)

if(NBDKIT_FOUND)
  pkg_check_modules(libnbd REQUIRED IMPORTED_TARGET libnbd)
  target_link_libraries(nvmf_test PRIVATE PkgConfig::libnbd)
  add_dependencies(nvmf_test nbdkit_plugin)
else()
  set_source_files_properties(nbd_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
