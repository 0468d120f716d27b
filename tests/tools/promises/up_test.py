# SPDX-License-Identifier: Apache-2.0
"""`softdpu up`, as docs/guide/clusters.md describes it."""

import json
import time
import unittest
from pathlib import Path

from harness import ToolTest


class Up(ToolTest):
    def up(self, processes, flags="", **options):
        self.write("cluster.yaml", json.dumps({"processes": processes}))
        return self.output_of(f"softdpu up {flags} cluster.yaml", **options)

    def test_a_process_writes_to_a_terminal_and_reads_nothing(self):
        with self.write("typed", "meant for up\n").open() as typed:
            printed = self.up([{"name": "a", "command": 'test -t 1 && echo "read <$(cat)>"'}],
                              stdin=typed)
        self.assertEqual(printed, "a | read <>\n")

    def test_a_server_that_ignores_sigterm_is_killed_no_sooner_than_5_s_later(self):
        began = time.monotonic()
        printed = self.up([
            {"name": "deaf", "server": True,
             "command": "trap '' TERM; echo $$ >pid; echo ready; exec sleep infinity"},
            {"name": "client", "wait": "output:deaf:ready", "command": "true"}])
        self.assertGreaterEqual(time.monotonic() - began, 5)
        self.assertIn("deaf did not stop on SIGTERM, and is killed", printed)
        self.assertFalse(Path("/proc", (self.folder / "pid").read_text().strip()).exists())

    def test_a_kill_that_never_happens_fails_the_run(self):
        def processes(said):
            return [{"name": "victim", "server": True, "command": ["sleep", "infinity"],
                     "kill": "output:client:now"},
                    {"name": "client", "command": ["echo", said]}]

        self.assertIn("victim is killed, at output:client:now", self.up(processes("now")))
        self.assertIn("victim was to be killed at output:client:now",
                      self.up(processes("later"), status=1).splitlines()[-1])

    def test_servers_alone_run_until_the_timeout(self):
        servers = [{"name": name, "server": True, "command": ["sleep", "infinity"]}
                   for name in ("one", "two")]
        self.assertRegex(self.up(servers, "--timeout 200ms", status=124),
                         r"the timeout of 0\.2 s has passed; still running: one, two\n$")

    def test_a_file_may_list_1000_processes_and_no_more(self):
        # The first one fails, which shows that the file was accepted and spares the others.
        first = {"name": "first", "command": "touch started; exit 7"}
        others = [{"name": f"p{number}", "wait": "exit:first", "command": "true"}
                  for number in range(1000)]
        self.assertIn("from 1 to 1000 processes", self.up([first, *others], status=1))
        self.assertFalse((self.folder / "started").exists())
        self.assertIn("first exited with status 7", self.up([first, *others[1:]], status=7))


if __name__ == "__main__":
    unittest.main()
