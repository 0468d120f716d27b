# SPDX-License-Identifier: Apache-2.0
"""The cases that carry frames: through Flow, and through its peers."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Optional

from cases import Case
from lab import Failed, Lab, Skipped
from peers import require_program

# Half of a memif ring, so that no peer has to drop a frame.
FRAMES_IN_FLIGHT = 512

EAL_OPTIONS = ["--no-huge", "-m", "1024", "--no-pci", "--no-shconf", "--no-telemetry"]
VSWITCHD = "/usr/lib/openvswitch-switch-dpdk/ovs-vswitchd-dpdk"


@dataclass(frozen=True)
class TableCase(Case):
    entries: int = 1

    @property
    def name(self) -> str:
        return self.case if self.entries == 1 else f"{self.case} --entries {self.entries}"

    def _run(self, lab: Lab, *more: object, seconds: float) -> dict[str, float]:
        entries = min(self.entries, 1000) if lab.quick else self.entries
        return super()._run(lab, "--window", FRAMES_IN_FLIGHT, "--entries", entries, *more,
                            seconds=seconds)


@dataclass(frozen=True)
class DpdkCase(TableCase):
    program: ClassVar[str] = "bench/softdpu-bench-dpdk"

    def prepare(self, lab: Lab) -> Optional[int]:
        if lab.quick:
            raise Skipped("--quick runs no outside tool")
        if not (lab.build / self.program).exists():
            raise Skipped("this build has no DPDK")
        return super().prepare(lab)


@contextlib.contextmanager
def _folder(lab: Lab) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=lab.scratch) as folder:
        yield Path(folder)


def _memif(folder: Path, port: int) -> str:
    return f"net_memif{port},role=server,socket-abstract=no,socket={folder}/{port}"


@dataclass(frozen=True)
class Testpmd(DpdkCase):
    case: str = "memif-forward"

    @property
    def name(self) -> str:
        return "testpmd over memif"

    def _run(self, lab: Lab, *more: object, seconds: float) -> dict[str, float]:
        require_program("dpdk-testpmd", "dpdk-dev")
        with _folder(lab) as folder:
            testpmd = ["env", f"RUNTIME_DIRECTORY={folder}", "dpdk-testpmd", *EAL_OPTIONS]
            testpmd += [f"--lcores=(0,1)@{lab.cores[1]}"]
            testpmd += [f"--vdev={_memif(folder, port)}" for port in (0, 1)]
            # Without a period it would end at the end of its input.
            testpmd += ["--", "--forward-mode=io", "--total-num-mbufs=4096", "--stats-period=3600"]
            testpmd += ["--no-mlockall", "--no-flush-rx", "--disable-link-check"]
            with lab.serving(lab.on_core(1, testpmd), lambda said: "Port statistics" in said):
                return super()._run(lab, *more, "--sockets", folder, seconds=seconds)


@dataclass(frozen=True)
class OpenVswitch(DpdkCase):
    case: str = "memif-exact"
    signature_cache: bool = False

    @property
    def name(self) -> str:
        return "Open vSwitch over memif" + (", with SMC" if self.signature_cache else "")

    def _run(self, lab: Lab, *more: object, seconds: float) -> dict[str, float]:
        require_program(VSWITCHD, "openvswitch-switch-dpdk")
        with _folder(lab) as folder, self._switch(lab, folder) as private:
            DpdkCase("openflow-rules", entries=self.entries)._run(lab, "--sockets", folder,
                                                                  seconds=seconds)
            lab.run([*private, "ovs-ofctl", "--bundle", "add-flows", "br0", folder / "rules"])
            control = [*private, "ovs-appctl", f"--target={folder}/control"]
            # The limit would start at 10,000, and creep up.
            lab.run([*control, "upcall/set-flow-limit", 2 * self.entries])
            figures = super()._run(lab, *more, "--sockets", folder, seconds=seconds)

            caches = lab.run([*control, "dpif-netdev/pmd-stats-show"])
            if sum(map(int, re.findall(r"upcall: (\d+)", caches))) > 1.01 * self.entries:
                raise Failed(f"Open vSwitch did not keep the flows in its data path: {caches}")
            lab.run([*control, "revalidator/purge"])  # which brings in the counts
            counted = lab.run([*private, "ovs-ofctl", "dump-aggregate", "br0"])
            if f"packet_count={figures['frames']} " not in counted:
                raise Failed(f"Open vSwitch got {figures['frames']} frames, and says {counted}")
        return figures

    @contextlib.contextmanager
    def _switch(self, lab: Lab, folder: Path) -> Iterator[list[object]]:
        """Gives the start of a command that talks to this switch, and never to the system's."""
        names = ("OVS_RUNDIR", "OVS_DBDIR", "OVS_LOGDIR", "OVS_SYSCONFDIR", "RUNTIME_DIRECTORY")
        private: list[object] = ["env", "OVS_SYSLOG_METHOD=null"]
        private += [f"{name}={folder}" for name in names]
        settings = {
            "dpdk-init": "true",
            # Without --legacy-mem it adds --in-memory, which needs huge pages.
            "dpdk-extra": f'"{" ".join(EAL_OPTIONS)} --legacy-mem -l {lab.cores[1]}"',
            "pmd-cpu-mask": f"{1 << lab.cores[1]:x}",
            "per-port-memory": "true",
            # The flows are too many for the exact-match cache.
            "emc-insert-inv-prob": "0",
            "smc-enable": "true" if self.signature_cache else "false",
            # Its revalidators share the core, and would walk every flow twice a second.
            "max-idle": "3600000",
            "max-revalidator": "3600000",
        }
        bridge: list[object] = ["add-br", "br0", "--", "set", "bridge", "br0"]
        bridge += ["datapath_type=dummy", "fail_mode=secure"]
        for port in (0, 1):
            bridge += ["--", "add-port", "br0", f"p{port}", "--", "set", "interface", f"p{port}"]
            bridge += ["type=dpdk", f"ofport_request={port + 1}"]
            bridge += [f'options:dpdk-devargs="{_memif(folder, port)}"']

        lab.run([*private, "ovsdb-tool", "create"])
        database = [*private, "ovsdb-server", f"--remote=punix:{folder}/db.sock"]
        with lab.serving(database, lambda _: (folder / "db.sock").exists()):
            lab.run([*private, "ovs-vsctl", "--retry", "--no-wait", "init", "--", "set",
                     "Open_vSwitch", ".", *(f"other_config:{k}={v}" for k, v in settings.items())])
            # A dummy bridge has the same userspace data path, and makes no TAP interface.
            switch = [*private, VSWITCHD, "--enable-dummy", "--disable-system",
                      "--disable-system-route", f"--unixctl={folder}/control"]
            with lab.serving(lab.on_core(1, switch), lambda said: "DPDK Enabled" in said):
                lab.run([*private, "ovs-vsctl", *bridge])
                yield private
