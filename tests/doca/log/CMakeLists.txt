softdpu_test(log LIBRARIES softdpu)
