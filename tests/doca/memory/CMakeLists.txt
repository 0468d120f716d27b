# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(memory_kernels APP_NAME memory_test_app SOURCES kernels.c)
softdpu_test(memory LIBRARIES softdpu softdpu_verbs_preload memory_kernels)
