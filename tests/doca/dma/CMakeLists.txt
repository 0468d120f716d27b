# SPDX-License-Identifier: Apache-2.0
softdpu_test(dma LIBRARIES softdpu CONFINED "*BetweenProcesses.*")
