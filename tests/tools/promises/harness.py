# SPDX-License-Identifier: Apache-2.0
"""Runs the commands of the SDK in $SDK, in a folder and a fabric that belong to one test."""

import contextlib
import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from replay import PATIENCE_SECONDS, blocks, environment_for

SDK = Path(os.environ["SDK"]).resolve()
PROGRAMS = Path(__file__).resolve().parent / "programs"
DOCS = Path(__file__).resolve().parents[3] / "docs"
NQN = "nqn.2025-01.com.example:disk"

_compiled = {}


def shown_in(page, language):
    return blocks((DOCS / page).read_text("utf-8"), language)


class Process:
    """A command that runs beside the test. `output` is what was read of its stdout and stderr."""

    def __init__(self, command, stdin=subprocess.DEVNULL, **options):
        self.child = subprocess.Popen(shlex.split(command), stdin=stdin, stdout=subprocess.PIPE,
                                      stderr=subprocess.STDOUT, start_new_session=True, **options)
        self.command, self.pid, self.output = command, self.child.pid, ""

    def _read(self, deadline):
        if not select.select([self.child.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            raise AssertionError(f"`{self.command}` hangs, after:\n{self.output}")
        more = os.read(self.child.stdout.fileno(), 65536)
        self.output += more.decode(errors="replace")
        return bool(more)

    def await_output(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(pattern, self.output)):
            if not self._read(deadline):
                raise AssertionError(f"`{self.command}` ended without {pattern!r}:\n{self.output}")
        return found

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._read(deadline):
            pass
        return self.child.wait()

    def tell(self, line):
        os.write(self.child.stdin.fileno(), f"{line}\n".encode())

    def suspend(self):
        self.child.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def stop(self, number=signal.SIGTERM):
        self.child.send_signal(number)
        return self.wait()

    def close(self):
        if self.child.returncode is None:  # once it is collected, its id may be another's
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.child.wait()
        self.child.stdout.close()
        if self.child.stdin:
            self.child.stdin.close()


class ToolTest(unittest.TestCase):
    """Commands are split as a shell would split them. Keywords in capitals are variables."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="softdpu-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        inherited = environment_for(self.folder, SDK, os.environ.get("CC", "cc"))
        self.environment = {name: inherited[name] for name in ("PATH", "HOME", "SOFTDPU_FABRIC")}
        self.environment |= {"TMPDIR": str(self.folder), "CC": "cc", "CCACHE_DISABLE": "1",
                             "SOFTDPU_STALL_AFTER": "0"}  # a loaded machine is no stall

    def require(self, condition, lack):
        if not condition:
            (self.fail if "CI" in os.environ else self.skipTest)(lack)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, command, ready=None, stdin=subprocess.DEVNULL, **variables):
        """Returns once the command has printed the pattern `ready`."""
        process = Process(command, stdin, cwd=self.folder, env=self.environment | variables)
        self.addCleanup(process.close)
        if ready:
            process.await_output(ready)
        return process

    def output_of(self, command, status=0, **options):
        process = self.start(command, **options)
        self.assertEqual(process.wait(), status, f"`{command}` printed:\n{process.output}")
        return process.output

    def shell(self, script, **options):
        return self.output_of(f"bash -eo pipefail -c {shlex.quote(script)}", **options)

    def build(self, source, modules, flags=""):
        """Compiles a C file to a program of the same name, in the test's folder."""
        self.shell(f'eval "$(softdpu env)"; cc -DDOCA_ALLOW_EXPERIMENTAL_API -o {source.stem} '
                   f"{shlex.quote(str(source))} {flags} $(pkg-config --cflags --libs {modules})")

    def provide(self, name, modules):
        """Puts programs/NAME.c's program in the test's folder. All tests share one compilation."""
        if name not in _compiled:
            self.build(PROGRAMS / f"{name}.c", modules)
            _compiled[name] = (self.folder / name).read_bytes()
        if not (self.folder / name).exists():
            self.write(name, _compiled[name]).chmod(0o755)
