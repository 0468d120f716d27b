# SPDX-License-Identifier: Apache-2.0
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nvmf_host STATIC ${sources})
target_link_libraries(nvmf_host PUBLIC nvmf_fabrics Threads::Threads)
