# SPDX-License-Identifier: Apache-2.0
"""`softdpu wait`, as docs/guide/clusters.md describes it."""

import unittest

from harness import SDK, ToolTest


class Wait(ToolTest):
    def test_an_hour_has_3600_seconds(self):
        self.assertIn("within 0.036 s",
                      self.output_of("softdpu wait comch:absent --timeout 0.00001h", status=1))

    def test_a_urom_daemon_serves_only_its_own_node(self):
        self.require((SDK / "bin/doca_urom_daemon").exists(), "softdpu was built without UCX")
        self.start("softdpu run --side dpu --node 3 -- doca_urom_daemon",
                   UROM_PLUGIN_PATH=str(self.folder), UCX_NET_DEVICES="lo")
        self.output_of("softdpu wait urom --node 3")
        self.assertIn("it is served on node 3",
                      self.output_of("softdpu wait urom --timeout 10ms", status=1))


if __name__ == "__main__":
    unittest.main()
