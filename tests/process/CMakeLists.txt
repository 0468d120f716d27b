# SPDX-License-Identifier: Apache-2.0
softdpu_test(process LIBRARIES softdpu softdpu_verbs_preload)
