# SPDX-License-Identifier: Apache-2.0
softdpu_add_subdirectories()
include(manual/Manual.cmake)
