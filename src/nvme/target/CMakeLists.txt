# SPDX-License-Identifier: Apache-2.0
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nvmf_target STATIC ${sources})
target_link_libraries(nvmf_target PUBLIC nvmf_fabrics softdpu Threads::Threads)
target_compile_definitions(nvmf_target PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
