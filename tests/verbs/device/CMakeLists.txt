# A plain libibverbs program. Linked ahead of libibverbs, our library answers its calls; the twin
# is the same program without it, for a machine or guest that has an RDMA device of its own.
softdpu_test(verbs_device LIBRARIES softdpu_verbs_preload CONFINED "*TwoProcess*")

add_executable(verbs_device_system_test $<TARGET_OBJECTS:verbs_device_test>)
target_link_libraries(verbs_device_system_test PRIVATE test_support ibverbs)
add_dependencies(verbs_device_system_test verbs_device_test)
set_target_properties(verbs_device_system_test PROPERTIES LINKER_LANGUAGE CXX)
