softdpu_verbs_test(verbs_extensions "*TwoProcess*")
