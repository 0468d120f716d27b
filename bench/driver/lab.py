# SPDX-License-Identifier: Apache-2.0
"""What a measurement needs: the build, the cores, and ways to run programs."""

import contextlib
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Protocol

SKIP_STATUS = 77
PATIENCE_SECONDS = 120

# "seconds" is the mean time of one operation, which for a latency is a round trip.
Sample = dict[str, float]


class Skipped(Exception):
    """This machine or build cannot take the measurement."""


class Failed(Exception):
    """A program went wrong."""


@dataclass
class Lab:
    build: Path
    cores: tuple[int, int]
    seconds: float
    quick: bool
    scratch: Path  # in tmpfs
    network_refusal: Optional[str]  # None only inside our own network namespace
    warnings: list[str] = field(default_factory=list)

    @property
    def softdpu(self) -> Path:
        return self.build / "sdk/bin/softdpu"

    def on_core(self, index: int, command: Sequence[object]) -> list[object]:
        return ["taskset", "--cpu-list", self.cores[index], *command]

    def run(self, command: Sequence[object]) -> str:
        """Returns a program's standard output."""
        words = [str(word) for word in command]
        with _started(words, subprocess.PIPE, subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(timeout=PATIENCE_SECONDS + 2 * self.seconds)
            except subprocess.TimeoutExpired:
                raise Failed(f"{shlex.join(words)} did not end") from None
        if process.returncode == SKIP_STATUS:
            raise Skipped(errors.strip())
        if process.returncode != 0:
            said = (errors + output).strip()
            raise Failed(f"{shlex.join(words)} ended with status {process.returncode}: {said}")
        self.warnings += [line for line in errors.splitlines() if line.startswith("softdpu:")]
        return output

    @contextlib.contextmanager
    def serving(self, command: Sequence[object], is_ready: Callable[[str], bool]) -> Iterator[None]:
        """Keeps a server running for the length of a `with` block. `is_ready` gets its output."""
        words = [str(word) for word in command]
        deadline = time.monotonic() + PATIENCE_SECONDS
        with tempfile.NamedTemporaryFile() as log:
            with _started(words, log.fileno(), log.fileno()) as server:
                while not is_ready(Path(log.name).read_text(errors="replace")):
                    if server.poll() is not None or time.monotonic() > deadline:
                        said = Path(log.name).read_text(errors="replace").strip()
                        raise Failed(f"{shlex.join(words)} did not start serving: {said}")
                    time.sleep(0.01)
                yield


@contextlib.contextmanager
def _started(words: list[str], output: int, errors: int) -> Iterator["subprocess.Popen[str]"]:
    try:
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, errors="replace"
        )
    except OSError as error:
        raise Failed(f"cannot run {words[0]}: {error.strerror}") from None
    with process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()


class Probe(Protocol):
    """One thing to measure. Probes that compare equal are measured once."""

    @property
    def name(self) -> str:
        ...

    def prepare(self, lab: Lab) -> Optional[int]:
        """Runs once, untimed. Returns the number of bytes verified, if it can verify."""

    def sample(self, lab: Lab) -> Sample:
        ...
