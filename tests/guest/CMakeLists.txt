# SPDX-License-Identifier: Apache-2.0
# Not known to ctest: they run only in guests.
foreach(name two_hosts_test linux_esp_test)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE test_support softdpu)
  softdpu_build_quickly(${name})
endforeach()
