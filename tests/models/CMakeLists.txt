# SPDX-License-Identifier: Apache-2.0
find_package(rapidcheck REQUIRED)

# The ring has no public API, so the test gets a copy of it.
softdpu_test(models LIBRARIES softdpu softdpu_base rapidcheck)
target_sources(models_test PRIVATE ${PROJECT_SOURCE_DIR}/src/fabric/channel/ring.cpp)
