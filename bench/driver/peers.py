# SPDX-License-Identifier: Apache-2.0
"""Outside tools that run as a server and a client, for a number of iterations."""

import abc
import csv
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from cases import WINDOW
from lab import Failed, Lab, Sample, Skipped
from network import fresh_port, is_listening

LOOPBACK = "127.0.0.1"

_iterations: dict["PairedTool", int] = {}


def require_program(program: str, package: str) -> None:
    if not shutil.which(program):
        raise Skipped(f"{program} is not installed (Debian's {package} has it)")


class PairedTool(abc.ABC):
    @abc.abstractmethod
    def require(self) -> None:
        """Raises Skipped unless the tool is there."""

    @abc.abstractmethod
    def commands(self, lab: Lab, port: int, count: int) -> tuple[list[object], list[object]]:
        """The server's and the client's."""

    @abc.abstractmethod
    def seconds_each(self, output: str) -> float:
        """Reads the client's output."""

    def prepare(self, lab: Lab) -> Optional[int]:
        """Finds how many iterations last as long as softdpu's cases run."""
        self.require()
        count = 1000
        for share in (0.2, 1):
            count = max(100, round(share * lab.seconds / self._time(lab, count)))
        _iterations[self] = count
        return None

    def sample(self, lab: Lab) -> Sample:
        return {"seconds": self._time(lab, _iterations[self])}

    def _time(self, lab: Lab, count: int) -> float:
        if lab.network_refusal is not None:
            raise Skipped(lab.network_refusal)
        port = fresh_port()
        server, client = self.commands(lab, port, count)
        with lab.serving(lab.on_core(1, server), lambda _: is_listening(port)):
            output = lab.run(lab.on_core(0, client))
        try:
            return self.seconds_each(output)
        except (ValueError, LookupError, ZeroDivisionError):
            raise Failed(f"cannot find the figure in: {output.strip()}") from None


@dataclass(frozen=True)
class Ucx:
    program: str
    version: str


def find_ucx(named: Sequence[str]) -> list[Ucx]:
    """Those named, and every ucx_perftest on PATH. If there is none, one that will skip."""
    on_path = (shutil.which("ucx_perftest", path=folder) for folder in os.get_exec_path())
    found: dict[str, Ucx] = {}
    for program in dict.fromkeys(Path(p).resolve() for p in [*named, *on_path] if p):
        version = _ucx_version(program)
        if version in found:
            version += f" #{len(found) + 1}"
        found[version] = Ucx(str(program), version)
    return list(found.values()) or [Ucx("ucx_perftest", "(absent)")]


def _ucx_version(program: Path) -> str:
    try:
        said = subprocess.run([program.with_name("ucx_info"), "-v"], capture_output=True).stdout
    except OSError:
        said = b""
    version = re.search(rb"\d+\.\d+\.\d+", said)
    return version[0].decode() if version else "(unknown version)"


@dataclass(frozen=True)
class UcxPerftest(PairedTool):
    ucx: Ucx
    test: str
    size: int = 8
    over_tcp: bool = False

    @property
    def name(self) -> str:
        size = f" -s {self.size}" if self.size != 8 else ""
        return f"UCX {self.ucx.version} {self.test}{size}{' over TCP' if self.over_tcp else ''}"

    def require(self) -> None:
        require_program(self.ucx.program, "ucx-utils")

    def commands(self, lab: Lab, port: int, count: int) -> tuple[list[object], list[object]]:
        way = ["UCX_TLS=tcp", "UCX_NET_DEVICES=lo"] if self.over_tcp else ["UCX_TLS=sm,self"]
        server: list[object] = ["env", *way, self.ucx.program, "-p", port]
        test = ["-t", self.test, "-s", self.size, "-n", count, "-w", count // 5, "-f", "-v"]
        window = ["-O", WINDOW] if self.test == "tag_bw" else []
        return server, [*server, LOOPBACK, *test, *window]

    def seconds_each(self, output: str) -> float:
        final = list(csv.DictReader(line for line in output.splitlines() if "," in line))[-1]
        if self.test == "tag_lat":
            return 2e-6 * float(final["overall_lat"])
        return 1 / float(final["overall_mr"])


@dataclass(frozen=True)
class FiPingpong(PairedTool):
    name: str = "fi_pingpong shm"

    def require(self) -> None:
        require_program("fi_pingpong", "libfabric-bin")

    def commands(self, lab: Lab, port: int, count: int) -> tuple[list[object], list[object]]:
        both: list[object] = ["fi_pingpong", "-p", "shm", "-e", "rdm", "-S", 8, "-I", count]
        return [*both, "-B", port], [*both, "-P", port, LOOPBACK]

    def seconds_each(self, output: str) -> float:
        titles, values = (line.split() for line in output.splitlines()[-2:])
        return 2e-6 * float(values[titles.index("usec/xfer")])


@dataclass(frozen=True)
class Perftest(PairedTool):
    """ib_send_lat or ib_send_bw, on softdpu's device."""

    name: str

    def require(self) -> None:
        require_program(self.name, "perftest")

    def commands(self, lab: Lab, port: int, count: int) -> tuple[list[object], list[object]]:
        server: list[object] = [lab.softdpu, "run", "--verbs", "--fabric", lab.scratch / "fabric"]
        server += ["--", self.name, "-F", "-p", port, "-s", 8, "-n", count]
        if self.name == "ib_send_lat":
            server += ["--output=latency"]
        else:
            # Left alone, it would ask for one completion in a window, and so stall after each.
            server += ["--output=message_rate", "--noPeak", "-t", WINDOW, "-Q", WINDOW // 4]
        return server, [*server, LOOPBACK]

    def seconds_each(self, output: str) -> float:
        figure = float(output.split()[-1])
        return 2e-6 * figure if self.name == "ib_send_lat" else 1e-6 / figure
