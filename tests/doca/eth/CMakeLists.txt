softdpu_test(eth LIBRARIES softdpu)
