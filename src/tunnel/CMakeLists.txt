# SPDX-License-Identifier: Apache-2.0
if(NOT UCX_FOUND)
  return()
endif()
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tunnel STATIC ${sources})
target_compile_definitions(tunnel PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
target_include_directories(tunnel PUBLIC $<TARGET_PROPERTY:softdpu_fabric,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(tunnel PUBLIC $<TARGET_PROPERTY:softdpu_fabric,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(tunnel PUBLIC fmt::fmt PkgConfig::UCX OpenSSL::Crypto)
