# SPDX-License-Identifier: Apache-2.0
"""Takes the measurements, and judges each row by them."""

import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Optional

from lab import Failed, Lab, Probe, Sample, Skipped
from rows import Goal, Row, Unit


@dataclass
class Record:
    samples: list[Sample] = field(default_factory=list)
    verified_bytes: Optional[int] = None
    status: str = "measured"  # or "skipped" or "failed", with a reason and no samples
    reason: Optional[str] = None


@dataclass
class Figure:
    name: str
    status: str
    reason: Optional[str]
    unit: str
    values: list[float]  # one for each round
    median: Optional[float]
    spread: Optional[float]  # the range, as a share of the median
    verified_bytes: Optional[int]


@dataclass
class Outcome:
    key: str
    title: str
    softdpu: Figure
    reference: Optional[Figure]
    others: list[Figure]
    ratio: Optional[float]
    higher_is_better: bool
    target: float
    target_is_ratio: bool
    met: Optional[bool]

    def figures(self) -> list[Figure]:
        return [self.softdpu, *([self.reference] if self.reference else []), *self.others]


def measure(lab: Lab, rows: Sequence[Row], rounds: int) -> dict[Probe, Record]:
    """Each round runs everything once, so that a slow spell does not fall on one side alone."""
    records = {probe: Record() for row in rows for probe in row.probes()}
    for turn in range(rounds + 1):
        print(f"round {turn} of {rounds}" if turn else "verifying and calibrating", file=sys.stderr)
        for probe, record in records.items():
            if record.status != "measured":
                continue
            try:
                if turn == 0:
                    record.verified_bytes = probe.prepare(lab)
                else:
                    record.samples.append(probe.sample(lab))
            except (Skipped, Failed) as problem:
                status = "skipped" if isinstance(problem, Skipped) else "failed"
                records[probe] = Record(status=status, reason=str(problem))
    return records


def judge(row: Row, records: dict[Probe, Record]) -> Outcome:
    def figure(probe: Probe, unit: Optional[Unit] = None) -> Figure:
        return _summarise(probe.name, records[probe], unit or row.unit)

    goal = row.goal
    figures = (figure(probe, goal.unit) for probe in goal.references)
    ranked = sorted((f for f in figures if f.values), key=lambda f: f.median or 0)
    reference = ranked[-1 if row.unit.is_rate else 0] if ranked else None

    ours = figure(row.probe)
    ratio = _ratio(ours, reference)
    others = [figure(probe, row.goal.unit) for probe in row.probes()[1:]]
    return Outcome(
        key=row.key,
        title=row.title,
        softdpu=ours,
        reference=reference,
        others=[other for other in others if other != reference],
        ratio=ratio,
        higher_is_better=row.unit.is_rate,
        target=goal.bound,
        target_is_ratio=bool(goal.references),
        met=_reaches(ratio if goal.references else ours.median, goal, row.unit),
    )


def over_budget(rows: Sequence[Row], outcomes: Sequence[Outcome]) -> list[str]:
    """A line for each row that has a budget and is not known to be within it."""
    return [
        f"{row.key} is {f'{ours.median:.0f}' if ours.median else ours.status}, "
        f"and its budget in bench/driver/rows.py is {row.budget:g}"
        for row, ours in zip(rows, (outcome.softdpu for outcome in outcomes))
        if row.budget and (ours.median is None or ours.median > row.budget)
    ]


def _summarise(name: str, record: Record, unit: Unit) -> Figure:
    values = [unit.of(sample) for sample in record.samples]
    median = statistics.median(values) if values else None
    spread = (max(values) - min(values)) / median if median else None
    return Figure(
        name, record.status, record.reason, unit.name, values, median, spread, record.verified_bytes
    )


def _ratio(figure: Optional[Figure], reference: Optional[Figure]) -> Optional[float]:
    if figure and figure.median and reference and reference.median:
        return figure.median / reference.median
    return None


def _reaches(value: Optional[float], goal: Goal, unit: Unit) -> Optional[bool]:
    if value is None:
        return None
    return value >= goal.bound if unit.is_rate else value <= goal.bound
