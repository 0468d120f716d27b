# SPDX-License-Identifier: Apache-2.0
"""The outcomes as tables, for a terminal and for docs/reference/performance.md."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from results import Figure, Outcome

FORMAT_VERSION = 1
BEGIN, END = "<!-- begin figures -->\n", "<!-- end figures -->\n"
CHART_NAME = "performance.svg"

Table = list[list[str]]


@dataclass
class Report:
    version: int
    machine: str
    cores: tuple[int, int]
    rounds: int
    seconds: float
    rows: Sequence[Outcome]
    warnings: Sequence[str]


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    virtual = ", a virtual machine" if " hypervisor" in cpuinfo else ""
    kernel = re.split(r"[^\d.]", platform.release())[0]
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} CPUs{virtual}, Linux {kernel}"


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 99.5 else f"{value:#.3g}"


def target_text(row: Outcome) -> str:
    unit = "×" if row.target_is_ratio else row.softdpu.unit
    return f"{'≥' if row.higher_is_better else '≤'} {row.target:g} {unit}"


def as_text(report: Report) -> str:
    def aligned(table: Table) -> str:
        widths = [max(map(len, column)) for column in zip(*table)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)

    parts = [_conditions(report), *map(aligned, _tables(report)), "\n".join(_notes(report))]
    return "\n\n".join(part for part in parts if part)


def as_markdown(report: Report) -> str:
    def piped(table: Table) -> str:
        lines = [table[0], ["---"] * len(table[0]), *table[1:]]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    chart = f"![Each figure against its target]({CHART_NAME})"
    notes = "\n".join(f"- {note}" for note in _notes(report))
    parts = [_conditions(report), chart, *map(piped, _tables(report)), notes]
    return "\n\n".join(part for part in parts if part) + "\n"


def with_figures(page: str, figures: str) -> str:
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"it needs the lines {BEGIN.strip()} and {END.strip()}")
    return before + BEGIN + figures + END + after


def _conditions(report: Report) -> str:
    return (
        f"{report.machine}; cores {report.cores[0]} and {report.cores[1]}.\n"
        f"Medians of {report.rounds} × {report.seconds:g} s; ± is half the range."
    )


def _figure_text(figure: Figure) -> str:
    if figure.median is None:
        return figure.status
    spread = f" ±{(figure.spread or 0) / 2:.0%}" if len(figure.values) > 1 else ""
    return f"{number(figure.median)} {figure.unit}{spread}"


def _tables(report: Report) -> list[Table]:
    main = [["Work", "softdpu", "Compared with", "Its figure", "Ratio", "Target", "Met"]]
    for row in report.rows:
        main.append([
            row.title,
            _figure_text(row.softdpu),
            row.reference.name if row.reference else "",
            _figure_text(row.reference) if row.reference else "",
            f"{number(row.ratio)} ×" if row.ratio else "",
            target_text(row),
            {True: "yes", False: "no", None: "unknown"}[row.met],
        ])
    # A round trip and its half are the same measurement, so it is listed once.
    others = {f.name: f for row in reversed(report.rows) for f in row.others if f.values}
    also = [[name, _figure_text(others[name])] for name in sorted(others)]
    return [main, [["Also measured (latencies are one way)", "Figure"], *also]] if also else [main]


def _notes(report: Report) -> list[str]:
    figures = (figure for row in report.rows for figure in row.figures())
    notes = [f"{f.name} {f.status}: {f.reason}" for f in figures if f.reason]
    return list(dict.fromkeys([*notes, *report.warnings]))
