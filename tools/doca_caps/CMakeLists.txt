find_package(fmt REQUIRED)

add_executable(doca_caps main.cpp capabilities.cpp)
target_link_libraries(doca_caps PRIVATE softdpu tool_help fmt::fmt)
softdpu_ship(doca_caps tools)
