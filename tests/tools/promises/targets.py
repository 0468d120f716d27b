# SPDX-License-Identifier: Apache-2.0
"""Serves a file of random bytes over NVMe-oF."""

import os
import re
import signal

from harness import NQN, ToolTest

VERBS_MODULES = "librdmacm libibverbs"


class TargetTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.fill_disk(64 << 10)

    def fill_disk(self, size):
        self.content = os.urandom(size)
        self.disk = self.write("disk.img", self.content)

    def serve(self, flags="", **variables):
        return self.start(f"softdpu nvmf serve --nqn {NQN} --namespace disk.img {flags}",
                          ready="listening.*\n", **variables)

    def statistics_of(self, target):
        earlier = target.output.count("statistics:")
        os.kill(target.pid, signal.SIGUSR1)
        return target.await_output(rf"(?s)(statistics:.*?errors=\d+\n.*?){{{earlier + 1}}}")[1]

    def serve_by_other_target(self, block_size=512, oncs=0, held=0):
        """programs/other_target.c explains the arguments. It has no discovery controller."""
        self.provide("other_target", VERBS_MODULES)
        return self.start(
            f"softdpu run --verbs -- ./other_target disk.img {block_size} {oncs} {held}",
            ready="listening")

    def commands_run_by(self, other_target):
        """Stops it, and gives the opcode and the length of each I/O command."""
        other_target.stop()
        return [(int(opcode), int(size)) for opcode, size
                in re.findall(r"opcode (\d+), (\d+) bytes", other_target.output)]
