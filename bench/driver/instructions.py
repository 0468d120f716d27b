# SPDX-License-Identifier: Apache-2.0
"""Instructions for one message, which repeat from run to run as times do not."""

import re
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from cases import Case
from lab import Failed, Lab, Sample
from peers import require_program

BLOCK = 1024  # messages in each call of counted_block()
BLOCKS = 15


@dataclass(frozen=True)
class Instructions:
    """Both ends together, and the benchmark's own loop."""

    case: str
    window: int

    @property
    def name(self) -> str:
        return f"{self.case} --window {self.window}"

    def prepare(self, lab: Lab) -> Optional[int]:
        require_program("valgrind", "valgrind")
        return Case(self.case, options=("--window", str(self.window))).verify(lab, batches=1)

    def sample(self, lab: Lab) -> Sample:
        with tempfile.TemporaryDirectory(dir=lab.scratch) as folder:
            lab.run([
                "valgrind", "--quiet", "--tool=callgrind", "--fair-sched=yes",
                "--toggle-collect=counted_block", "--dump-after=counted_block",
                f"--callgrind-out-file={folder}/%p", lab.build / "bench/softdpu-bench", self.case,
                "--window", self.window, "--batches", 3 if lab.quick else BLOCKS,
                "--cores", f"{lab.cores[0]},{lab.cores[0]}",
            ])
            counts = [_total(dump) for dump in Path(folder).glob("*.*")]
        if not counts:
            raise Failed(f"callgrind counted no block of {self.name}")
        # The first block warms up, and the service thread may stand in during any other.
        return {"instructions": statistics.median(counts) / BLOCK}


def _total(dump: Path) -> int:
    totals = re.search(r"^totals: (\d+)", dump.read_text("utf-8"), re.MULTILINE)
    if not totals:
        raise Failed(f"{dump.name} is not a callgrind profile")
    return int(totals[1])
