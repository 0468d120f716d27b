# SPDX-License-Identifier: Apache-2.0
"""Random 4 KiB reads of one file in tmpfs: through `softdpu nvmf`, and directly by fio."""

import contextlib
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from cases import WINDOW
from lab import Failed, Lab, Sample, Skipped
from peers import require_program

NQN = "nqn.2025-01.com.example:bench"


def _disk(lab: Lab) -> Path:
    """Every page is written, as a hole is cheaper to read."""
    path = lab.scratch / "disk.img"
    if not path.exists():
        try:
            with path.open("wb") as disk:
                for _ in range(4 if lab.quick else 256):
                    disk.write(random.randbytes(1 << 20))
        except OSError as error:
            path.unlink(missing_ok=True)
            raise Skipped(f"cannot make a file in tmpfs: {error}") from None
    return path


def _milliseconds(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))}ms"


def _nvmf(lab: Lab, *arguments: object) -> list[object]:
    return ["env", f"SOFTDPU_FABRIC={lab.scratch / 'fabric'}", lab.softdpu, "nvmf", *arguments]


@contextlib.contextmanager
def _target(lab: Lab, pin: Sequence[object] = ()) -> Iterator[None]:
    def answers() -> bool:
        known = len(lab.warnings)
        try:
            lab.run(_nvmf(lab, "identify"))
        except Failed:
            return False
        finally:
            del lab.warnings[known:]
        return True

    serve = _nvmf(lab, "serve", "--nqn", NQN, "--namespace", _disk(lab))
    with lab.serving([*pin, *serve] if pin else lab.on_core(1, serve), lambda _: answers()):
        yield


@dataclass(frozen=True)
class Nvmf:
    name: str = "softdpu nvmf bench"

    def prepare(self, lab: Lab) -> Optional[int]:
        if not (lab.build / "sdk/tools/softdpu-nvmf").exists():
            raise Skipped("this build has no `softdpu nvmf`")
        if "\n  serve " not in lab.run(_nvmf(lab, "--help")):
            raise Skipped("this build has no `softdpu nvmf serve`")
        with _target(lab):
            return int(self._bench(lab, lab.seconds, "randrw", "--verify")["verified_bytes"])

    def sample(self, lab: Lab) -> Sample:
        with _target(lab):
            self._bench(lab, lab.seconds / 5, "randread")
            return {"seconds": 1 / self._bench(lab, lab.seconds, "randread")["iops"]}

    def _bench(self, lab: Lab, seconds: float, pattern: str, *more: str) -> dict[str, float]:
        command = _nvmf(lab, "bench", "--json", "--pattern", pattern, "--block-size", "4k", *more)
        command += ["--depth", WINDOW, "--duration", _milliseconds(seconds)]
        figures: dict[str, float] = json.loads(lab.run(lab.on_core(0, command)))
        return figures


def _random_reads(lab: Lab, fio: Sequence[object]) -> Sample:
    command = [*fio, "--rw=randread", "--bs=4k", "--norandommap"]
    command += ["--time_based", f"--runtime={_milliseconds(lab.seconds)}"]
    command += [f"--ramp_time={_milliseconds(lab.seconds / 5)}", "--output-format=json"]
    output = lab.run(command)
    report = json.loads(output[output.index("{"):])  # the NBD engine prints a line first
    return {"seconds": 1 / report["jobs"][0]["read"]["iops"]}


@dataclass(frozen=True)
class Fio:
    name: str = "fio psync"

    def prepare(self, lab: Lab) -> Optional[int]:
        if lab.quick:
            raise Skipped("--quick runs no outside tool")
        require_program("fio", "fio")
        return None

    def sample(self, lab: Lab) -> Sample:
        source = ["--readonly", f"--filename={_disk(lab)}", "--ioengine=psync"]
        return _random_reads(lab, lab.on_core(0, ["fio", "--name=read", *source]))


@dataclass(frozen=True)
class NbdFio:
    """fio's NBD client, of our export or else of nbdkit serving the file itself."""

    through_target: bool

    @property
    def name(self) -> str:
        return "fio through nvmf nbd" if self.through_target else "fio through nbdkit"

    def prepare(self, lab: Lab) -> Optional[int]:
        Fio().prepare(lab)
        require_program("nbdkit", "nbdkit")
        if not (lab.build / "sdk/lib/nbdkit-softdpu-plugin.so").exists():
            raise Skipped("this build has no `softdpu nvmf nbd`")
        return None

    def sample(self, lab: Lab) -> Sample:
        socket = lab.scratch / "nbd.sock"
        socket.unlink(missing_ok=True)
        both = ["taskset", "--cpu-list", "{},{}".format(*lab.cores)]
        with contextlib.ExitStack() as servers:
            if self.through_target:
                servers.enter_context(_target(lab, both))
                export = [*both, *_nvmf(lab, "nbd", "--socket", socket)]
                servers.enter_context(lab.serving(export, lambda said: "listening" in said))
            else:
                nbdkit = [*both, "nbdkit", "--foreground", "--unix", socket, "file", _disk(lab)]
                servers.enter_context(lab.serving(nbdkit, lambda _: socket.exists()))
            source = ["--ioengine=nbd", f"--uri=nbd+unix:///?socket={socket}"]
            fio = [*both, "fio", "--name=read", *source, f"--iodepth={WINDOW}"]
            figures = _random_reads(lab, fio)
        return figures
