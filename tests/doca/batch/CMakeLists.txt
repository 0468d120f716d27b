# SPDX-License-Identifier: Apache-2.0
# No library of the product allocates batches yet. This test is one, so it is built with core's objects.
softdpu_test(batch LIBRARIES softdpu_base softdpu_profile softdpu_fabric softdpu_verbs softdpu_verbs_device
  softdpu_verbs_cm softdpu_verbs_network softdpu_verbs_system softdpu_doca_common)
