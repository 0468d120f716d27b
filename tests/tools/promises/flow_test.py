# SPDX-License-Identifier: Apache-2.0
"""`softdpu flow show`, as docs/guide/wire.md describes it."""

import json
import re
import unittest

from ports import PortTest


class Show(PortTest):
    def test_entries_limits_each_pipe_and_is_20_by_default(self):
        self.start_sorter(entries=25)
        for flag, count in (("", 20), ("--entries 3", 3), ("--entries 30", 25)):
            printed = self.output_of(f"softdpu flow show {flag}")
            self.assertEqual(len(set(re.findall(r"dst_ip=10\.0\.0\.\d+", printed))), count, printed)
            self.assertEqual(re.findall(r"and (\d+) more", printed),
                             [str(25 - count)] if count < 25 else [])
            [port] = json.loads(self.output_of(f"softdpu flow show --json {flag}"))["ports"]
            [pipe] = port["pipes"]
            self.assertEqual((len(pipe["entries"]), pipe["size"]), (count, 25))

    def test_an_end_selects_the_programs_that_have_it(self):
        def shown(end):
            printed = self.output_of(f"softdpu flow show {end}")
            return [int(pid) for pid in re.findall(r"\(pid (\d+)\)", printed)]

        active, standby, other = (self.start_sorter(*each).pid
                                  for each in (["p0"], ["p0", "standby"], ["p1"]))
        self.assertCountEqual(shown(""), [active, standby, other])
        self.assertCountEqual(shown("p0"), [active, standby])
        self.assertEqual(shown("p1"), [other])
        self.output_of("softdpu flow show p2", status=1)


if __name__ == "__main__":
    unittest.main()
