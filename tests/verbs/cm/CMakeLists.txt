# SPDX-License-Identifier: Apache-2.0
softdpu_verbs_test(verbs_cm "*CmProcesses.*-SoftwareDevice*")
