# SPDX-License-Identifier: Apache-2.0
softdpu_test(engine LIBRARIES softdpu CONFINED "SharedSyncEvent.*")
