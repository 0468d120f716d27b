# SPDX-License-Identifier: Apache-2.0
# A program of its own, as the system-rdma cases need a process without our verbs library.
softdpu_test(rules_verbs LIBRARIES softdpu_verbs_preload softdpu)
