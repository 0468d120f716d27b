# SPDX-License-Identifier: Apache-2.0
softdpu_test(log LIBRARIES softdpu)
