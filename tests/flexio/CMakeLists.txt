# SPDX-License-Identifier: Apache-2.0
softdpu_test(flexio LIBRARIES softdpu)
