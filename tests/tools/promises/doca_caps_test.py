# SPDX-License-Identifier: Apache-2.0
"""doca_caps, as docs/reference/settings.md describes it."""

import re
import unittest

from harness import ToolTest


class DocaCaps(ToolTest):
    def listed(self, flags, pattern):
        printed = self.output_of(f"softdpu run --side dpu -- doca_caps {flags}")
        return re.findall(pattern, printed, re.MULTILINE)

    def test_b_chooses_one_library(self):
        library = r"^    (\w+)$"
        self.assertLess({"dma", "sha"}, set(self.listed("", library)))
        self.assertEqual(set(self.listed("-b sha", library)), {"sha"})

    def test_pci_addr_chooses_every_device_at_the_address(self):
        interface = r"^ +iface_name +(\w+)$"
        self.assertEqual(self.listed("--pci-addr 03:00.1", interface), ["p1", "enp3s0f1s0"])
        self.assertEqual(self.listed("--list-devs --pci-addr 0000:08:00.0", interface), ["p2"])


if __name__ == "__main__":
    unittest.main()
