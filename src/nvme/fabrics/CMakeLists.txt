# SPDX-License-Identifier: Apache-2.0
find_package(PkgConfig REQUIRED)
pkg_check_modules(uuid REQUIRED IMPORTED_TARGET uuid)

# What the NVMe-oF target and host share. None of the three is part of libsoftdpu.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nvmf_fabrics STATIC ${sources})
target_include_directories(nvmf_fabrics PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(nvmf_fabrics PUBLIC fmt::fmt rdmacm ibverbs PRIVATE PkgConfig::uuid)
