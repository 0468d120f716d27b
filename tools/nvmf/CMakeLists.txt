# SPDX-License-Identifier: Apache-2.0
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(softdpu_nvmf ${sources})
set_target_properties(softdpu_nvmf PROPERTIES OUTPUT_NAME softdpu-nvmf)
target_link_libraries(softdpu_nvmf PRIVATE
  nvmf_host nvmf_target CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(softdpu_nvmf PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
# Only options and reports are here. Their headers are large, and gain nothing from optimising.
target_compile_options(softdpu_nvmf PRIVATE -O0)
add_dependencies(softdpu_nvmf softdpu_verbs_preload)
softdpu_ship(softdpu_nvmf tools)
