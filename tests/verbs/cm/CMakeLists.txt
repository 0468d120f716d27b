softdpu_verbs_test(verbs_cm "*CmProcesses.*-SoftwareDevice*")
