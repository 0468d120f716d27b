# SPDX-License-Identifier: Apache-2.0
softdpu_test(verbs_checker LIBRARIES softdpu_verbs_preload)
target_compile_options(verbs_checker_test PRIVATE -g1)  # findings name its lines
