# SPDX-License-Identifier: Apache-2.0
softdpu_layer(verbs_system ${CMAKE_DL_LIBS})
