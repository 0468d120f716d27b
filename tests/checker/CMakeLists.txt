softdpu_test(checker LIBRARIES softdpu)
