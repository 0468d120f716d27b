# SPDX-License-Identifier: Apache-2.0
"""A case of softdpu-bench with a tunnel between its two processes."""

import os
from dataclasses import dataclass

from cases import Case
from lab import Lab, Skipped
from network import fresh_port, is_listening


@dataclass(frozen=True)
class TunnelledCase(Case):
    @property
    def name(self) -> str:
        return f"{super().name} (tunnel)"

    def _run(self, lab: Lab, *more: object, seconds: float) -> dict[str, float]:
        if not (lab.build / "sdk/libexec/softdpu-tunnel").exists():
            raise Skipped("this build has no tunnel, for want of UCX")
        port = fresh_port()
        folder = lab.scratch / f"tunnel-{port}"
        folder.mkdir()
        (folder / "key").write_bytes(os.urandom(32))

        def end(index: int, role: str) -> list[object]:
            where: list[object] = [role, f"127.0.0.1:{port}", "--fabric", folder / str(index)]
            tunnel = ["env", "UCX_TLS=tcp", lab.softdpu, "tunnel", "--key", folder / "key"]
            return lab.on_core(index, [*tunnel, *where])

        with lab.serving(end(1, "--listen"), lambda _: is_listening(port)):
            with lab.serving(end(0, "--connect"), lambda said: "connected" in said):
                return super()._run(lab, *more, "--two-nodes", "--fabrics", folder, seconds=seconds)
