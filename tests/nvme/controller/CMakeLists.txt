# SPDX-License-Identifier: Apache-2.0
softdpu_test(nvme_controller LIBRARIES softdpu)
