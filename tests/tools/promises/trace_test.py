# SPDX-License-Identifier: Apache-2.0
"""`--trace`, as docs/debugging/tracing.md describes it."""

import fcntl
import subprocess
import unittest

from harness import ToolTest


class Trace(ToolTest):
    def test_events_beyond_256_mib_are_dropped_and_counted(self):
        tasks = 900000
        self.provide("dma", "doca-dma doca-common")
        with self.write("run.json", "").open("rb") as trace:
            fcntl.lockf(trace, fcntl.LOCK_SH)  # no process can add to it now
            program = self.start(
                "softdpu run --side dpu -- strace -f --seccomp-bpf -e trace=fcntl -e status=failed "
                "-E SOFTDPU_TRACE=run.json ./dma repeat", stdin=subprocess.PIPE)
            # What the writer has taken for its first try is no longer waiting.
            program.await_output("F_WRLCK.*EAGAIN")
            program.tell(tasks)
            program.await_output("copied")
            fcntl.lockf(trace, fcntl.LOCK_UN)
            program.child.stdin.close()
            self.assertEqual(program.wait(), 0, program.output[-2000:])
            dropped = int(program.await_output(r"the trace lacks (\d+) events")[1])
            events = trace.read()
        self.assertAlmostEqual(len(events), 256 << 20, delta=4096)
        self.assertEqual(events.count(b'"cat":"task"') + dropped, 2 * tasks)
        self.assertTrue(events.endswith(b"}\n]}\n"))


if __name__ == "__main__":
    unittest.main()
