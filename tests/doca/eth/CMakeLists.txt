# SPDX-License-Identifier: Apache-2.0
softdpu_test(eth LIBRARIES softdpu)
