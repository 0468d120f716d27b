# SPDX-License-Identifier: Apache-2.0
"""The commands' long timers, under libfaketime. No test here fails because a machine is slow."""

import re
import time
import unittest
from pathlib import Path

from harness import NQN
from ports import frame, pcap_of
from targets import VERBS_MODULES, TargetTest

DISCOVERY_NQN = "nqn.2014-08.org.nvmexpress.discovery"


class TimerTest(TargetTest):
    def setUp(self):
        super().setUp()
        self.library = self.output_of("faketime -m -f +0 printenv LD_PRELOAD").strip()


class Defaults(TimerTest):
    SPEED = 100

    def output_after(self, seconds, command, status):
        began = time.monotonic()
        printed = self.output_of(f"faketime -m -f '+0 x{self.SPEED}' {command}", status)
        self.assertGreaterEqual((time.monotonic() - began) * self.SPEED, seconds)
        return printed

    def test_wait_gives_up_after_60_s(self):
        self.assertIn("within 60 s", self.output_after(60, "softdpu wait comch:absent", status=1))

    def test_wire_send_gives_up_after_10_s(self):
        self.write("in.pcap", pcap_of([frame(0)]))
        self.assertIn("after 10 s", self.output_after(10, "softdpu wire send p0 in.pcap", status=1))

    def test_the_nvme_host_gives_up_after_30_s(self):
        self.serve().suspend()
        self.assertIn("30 s", self.output_after(30, "softdpu nvmf identify", status=1))


class Target(TimerTest):
    """The target's clock stands still, but for what the test does to it."""

    def set_clock(self, seconds):
        shown = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(10**9 + seconds))
        self.write("clock.new", shown).rename(self.folder / "clock")

    def connect_silent_host(self, nqn=""):
        self.set_clock(0)
        self.target = self.serve(LD_PRELOAD=self.library, FAKETIME_NO_CACHE="1", TZ="UTC",
                                 FAKETIME_TIMESTAMP_FILE=str(self.folder / "clock"))
        for name in "faketime_shm", "sem.faketime_sem":  # which a killed libfaketime leaves
            self.addCleanup(Path(f"/dev/shm/{name}_{self.target.pid}").unlink, missing_ok=True)
        self.provide("silent_host", VERBS_MODULES)
        self.start(f"softdpu run --verbs -- ./silent_host {nqn}", ready="silent\n")

    def hosts_at(self, seconds):
        self.set_clock(seconds)
        self.statistics_of(self.target)  # which wakes it, to look at its clock
        return int(re.search(r"admin_queues=(\d+)", self.statistics_of(self.target))[1])

    def assert_dropped_a_second_after(self, seconds):
        self.assertEqual([self.hosts_at(seconds + step) for step in (-2, -1, 0, 1)], [1, 1, 1, 0])
        self.assertIn("gone silent", self.target.output)

    def test_a_new_connection_has_30_s_to_send_connect(self):
        self.connect_silent_host()
        self.assert_dropped_a_second_after(30)

    def test_a_discovery_host_with_no_keep_alive_has_2_minutes(self):
        self.connect_silent_host(DISCOVERY_NQN)
        self.assert_dropped_a_second_after(120)

    def test_any_other_host_with_no_keep_alive_stays(self):
        self.connect_silent_host(NQN)
        self.assertEqual([self.hosts_at(days * 86400) for days in (1, 2, 3)], [1, 1, 1])


if __name__ == "__main__":
    unittest.main()
