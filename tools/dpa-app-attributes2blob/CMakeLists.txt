# SPDX-License-Identifier: Apache-2.0
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)

add_executable(dpa-app-attributes2blob main.cpp)
target_include_directories(dpa-app-attributes2blob PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(dpa-app-attributes2blob PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(dpa-app-attributes2blob PRIVATE fmt::fmt ${YAML_CPP_LIBRARIES})
target_compile_options(dpa-app-attributes2blob PRIVATE -O0)
softdpu_ship(dpa-app-attributes2blob tools)
