# SPDX-License-Identifier: Apache-2.0
"""Runs every case briefly. Nothing here depends on how long anything takes."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
PROGRAM = BUILD / "bench/softdpu-bench"
DRIVER = [sys.executable, "-B", Path(__file__).parents[2] / "bench/driver", "--build", BUILD]
CORE = min(os.sched_getaffinity(0))

# The rows that --quick leaves out, and those that a build may lack.
OUTSIDE_TOOLS = {"latency/verbs", "rate/verbs", "nvmf/nbd"}
LEFT_OUT = set() if (BUILD / "sdk/bin/doca_urom_daemon").exists() else {"urom/command", "urom-ping"}
if "\n  serve " not in subprocess.getoutput(f"'{BUILD}/sdk/bin/softdpu' nvmf --help"):
    LEFT_OUT.add("nvmf/read")


def run(*command):
    return subprocess.run([str(word) for word in command], capture_output=True, text=True)


class Cases(unittest.TestCase):
    def test_every_row_verifies_its_bytes_and_reports_a_figure(self):
        done = run(*DRIVER, "--quick", "--json")

        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(
            set(report), {"version", "machine", "cores", "rounds", "seconds", "rows", "warnings"}
        )
        self.assertEqual(report["warnings"], [])
        listed = [line.split()[0] for line in run(*DRIVER, "--list").stdout.splitlines()]
        self.assertEqual([row["key"] for row in report["rows"]], listed)
        for row in report["rows"]:
            with self.subTest(row["key"]):
                self.assertEqual(set(row), {
                    "key", "title", "softdpu", "reference", "others", "ratio", "higher_is_better",
                    "target", "target_is_ratio", "met",
                })
                ours = row["softdpu"]
                if row["key"] in OUTSIDE_TOOLS | LEFT_OUT:
                    self.assertEqual((ours["status"], row["met"]), ("skipped", None))
                    self.assertTrue(ours["reason"])
                else:
                    self.assertEqual(ours["status"], "measured", ours["reason"])
                    self.assertGreater(ours["verified_bytes"], 0)
                    self.assertEqual(ours["values"], [ours["median"]])

    def test_every_verify_pass_finds_a_wrong_byte(self):
        listing = run(PROGRAM, "--help").stdout.partition("each times:\n")[2]
        cases = {line.split()[0] for line in listing.splitlines()}
        self.assertIn("comch-ping", cases)
        for case in sorted(cases - LEFT_OUT - {"bare-cache-line"}):  # which carries no data
            with self.subTest(case):
                done = run(PROGRAM, case, "--verify", "--spoil", "--size", 1024, "--window", 2,
                           "--cores", f"{CORE},{CORE}")

                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn("is wrong in the 8 bytes at offset", done.stderr)

    def test_a_bad_option_is_named(self):
        for command, cause in (
            ([PROGRAM, "nothing"], "no case 'nothing'"),
            ([PROGRAM, "idle", "--size", "12"], "multiple of 8"),
            ([PROGRAM, "idle", "--cores", "0"], "two cores"),
            ([PROGRAM, "idle", "--seconds"], "needs a value"),
            ([*DRIVER, "--only", "nothing"], "no row's key matches"),
            ([*DRIVER, "--quick", "--write-docs"], "needs a full run"),
        ):
            with self.subTest(cause):
                done = run(*command)

                self.assertNotEqual(done.returncode, 0)
                self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
