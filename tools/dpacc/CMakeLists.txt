# SPDX-License-Identifier: Apache-2.0
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dpacc ${sources})
target_include_directories(dpacc PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(dpacc PRIVATE SOFTDPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(dpacc PRIVATE softdpu_base fmt::fmt)
# It spends its time waiting for the compiler, so it is built for a short build.
target_compile_options(dpacc PRIVATE -O0)
set_target_properties(dpacc PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
softdpu_ship(dpacc tools)
