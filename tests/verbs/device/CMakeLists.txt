softdpu_verbs_test(verbs_device "*TwoProcess*")
