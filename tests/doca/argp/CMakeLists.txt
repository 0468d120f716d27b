softdpu_test(argp LIBRARIES softdpu)
