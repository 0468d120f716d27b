# SPDX-License-Identifier: Apache-2.0
"""The cases of softdpu-bench."""

import json
from dataclasses import dataclass
from typing import ClassVar, Optional

from lab import Lab, Sample

WINDOW = 32


@dataclass(frozen=True)
class Case:
    program: ClassVar[str] = "bench/softdpu-bench"

    case: str
    size: int = 8
    options: tuple[str, ...] = ()
    one_core: bool = False

    @property
    def name(self) -> str:
        size = ["--size", str(self.size)] if self.size != 8 else []
        suffix = ["(one core)"] if self.one_core else []
        return " ".join([self.case, *size, *self.options, *suffix])

    def prepare(self, lab: Lab) -> Optional[int]:
        return self.verify(lab, 2 if lab.quick else 256 if self.size == 8 else 8)

    def verify(self, lab: Lab, batches: int) -> int:
        return int(self._run(lab, "--verify", "--batches", batches, seconds=0.01)["verified_bytes"])

    def sample(self, lab: Lab) -> Sample:
        figures = self._run(lab, seconds=lab.seconds)
        if "resident_bytes" in figures:
            return {key: figures[key] for key in ("cpu_share", "resident_bytes")}
        return {**figures, "seconds": figures["seconds"] / figures["operations"]}

    def _run(self, lab: Lab, *more: object, seconds: float) -> dict[str, float]:
        first, second = lab.cores
        command: list[object] = [lab.build / self.program, self.case, "--window", WINDOW]
        command += [*self.options, *more, "--size", self.size, "--seconds", seconds]
        command += ["--cores", f"{first},{first if self.one_core else second}"]
        figures: dict[str, float] = json.loads(lab.run(command))
        return figures
