# SPDX-License-Identifier: Apache-2.0
find_package(yaml-cpp REQUIRED)
softdpu_layer(flexio ${YAML_CPP_LIBRARIES})
