softdpu_test(flexio LIBRARIES softdpu)
