# SPDX-License-Identifier: Apache-2.0
"""`--ucx`, with stand-ins for ucx_perftest whose figures are far from any real one's."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from cases_test import DRIVER, run

PERFTEST = """#!{python}
import signal, socket, sys
if "-t" in sys.argv:
    print("overall_lat,overall_mr\\n{microseconds},{rate}")
else:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    signal.pause()
"""


class Ucx(unittest.TestCase):
    def stand_in(self, version, microseconds, rate):
        folder = tempfile.TemporaryDirectory(prefix="softdpu-")
        self.addCleanup(folder.cleanup)
        perftest = PERFTEST.format(python=sys.executable, microseconds=microseconds, rate=rate)
        for name, text in ("ucx_info", f"#!/bin/sh\necho {version}\n"), ("ucx_perftest", perftest):
            Path(folder.name, name).write_text(text)
            Path(folder.name, name).chmod(0o755)
        return Path(folder.name, "ucx_perftest")

    def test_each_row_is_compared_with_the_fastest_of_those_named_and_those_on_path(self):
        if run("unshare", "--map-root-user", "--net", "true").returncode != 0:
            (self.fail if "CI" in os.environ else self.skipTest)("it needs a network namespace")
        prompt = self.stand_in("9.0.1", microseconds=1e-3, rate=1)
        busy = self.stand_in("9.0.2", microseconds=1e9, rate=1e10)
        on_path = self.stand_in("9.0.3", microseconds=1e9, rate=1)

        done = subprocess.run(
            [*DRIVER, "--ucx", prompt, "--ucx", busy, "--only", "^(latency|rate)/comch$",
             "--rounds", "1", "--seconds", "0.001", "--json"], capture_output=True, text=True,
            env=os.environ | {"PATH": f"{on_path.parent}:{os.environ['PATH']}"})

        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        latency, rate = json.loads(done.stdout)["rows"]
        for row, test, fastest in (latency, "tag_lat", 1), (rate, "tag_bw", 2):
            self.assertEqual(row["reference"]["name"], f"UCX 9.0.{fastest} {test}")
            self.assertEqual(row["ratio"], row["softdpu"]["median"] / row["reference"]["median"])
            self.assertLessEqual({f"UCX 9.0.{each} {test}" for each in {1, 2, 3} - {fastest}},
                                 {each["name"] for each in row["others"] if each["values"]})

    def test_what_is_no_program_is_refused(self):
        done = run(*DRIVER, "--ucx", __file__ + ".absent", "--list")

        self.assertEqual(done.returncode, 2)
        self.assertIn("is not a program", done.stderr)


if __name__ == "__main__":
    unittest.main()
