# SPDX-License-Identifier: Apache-2.0
add_library(tool_help INTERFACE)
target_include_directories(tool_help INTERFACE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(tool_help INTERFACE SOFTDPU_VERSION="${PROJECT_VERSION}")
