# Not known to ctest: it runs only in the two guests of two_hosts.sh.
add_executable(two_hosts_test two_hosts_test.cpp)
target_link_libraries(two_hosts_test PRIVATE test_support softdpu)
softdpu_build_quickly(two_hosts_test)
