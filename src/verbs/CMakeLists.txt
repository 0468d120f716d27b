# SPDX-License-Identifier: Apache-2.0
softdpu_layer(verbs)
softdpu_add_subdirectories()
