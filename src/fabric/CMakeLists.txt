find_package(yaml-cpp REQUIRED)
softdpu_layer(fabric yaml-cpp)
