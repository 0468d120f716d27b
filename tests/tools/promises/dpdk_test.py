# SPDX-License-Identifier: Apache-2.0
"""EAL's options, as docs/libraries/dpdk.md describes them."""

import os
import re
import unittest

from harness import PROGRAMS, ToolTest


class Eal(ToolTest):
    def test_lcores_pins_each_lcore_to_a_cpu_that_must_exist(self):
        self.build(PROGRAMS / "lcores.c", "libdpdk")
        cpus = os.sched_getaffinity(0)
        first, last = min(cpus), max(cpus)
        printed = self.output_of(f"./lcores --no-pci --lcores 5@{last},41@{first}")
        self.assertCountEqual(re.findall(r"lcore \d+ on CPU \d+", printed),
                              [f"lcore 5 on CPU {last}", f"lcore 41 on CPU {first}"])
        self.assertIn("EAL did not start",
                      self.output_of("./lcores --no-pci --lcores 5@1023", status=1))


if __name__ == "__main__":
    unittest.main()
