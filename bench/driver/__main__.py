# SPDX-License-Identifier: Apache-2.0
"""Measures softdpu, its peers and the machine's limits in turn, and compares them."""

import argparse
import dataclasses
import json
import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import chart
import report
from lab import Lab
from network import enter_private_network
from peers import find_ucx
from results import judge, measure, over_budget
from rows import Row, all_rows

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/performance.md"


def two_cores(text: str) -> tuple[int, int]:
    allowed = sorted(os.sched_getaffinity(0))
    cores = re.fullmatch(r"(\d+),(\d+)", text)
    if not cores or not all(int(core) in allowed for core in cores.groups()):
        raise argparse.ArgumentTypeError(f"{text!r} is not A,B with both among {allowed}")
    return int(cores[1]), int(cores[2])


def ucx_program(text: str) -> str:
    program = shutil.which(text)
    if not program:
        raise argparse.ArgumentTypeError(f"{text!r} is not a program")
    return program


def parse_options() -> tuple[argparse.Namespace, list[Row]]:
    allowed = sorted(os.sched_getaffinity(0))[:2]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, required=True, metavar="DIR", help="the build; ./dev gives this")
    add("--only", metavar="PATTERN", help="the rows whose key has this regular expression")
    add("--list", action="store_true", help="print the rows' keys and cases, and run nothing")
    add("--rounds", type=int, default=5, metavar="N", help="default: %(default)s")
    add("--seconds", type=float, default=0.6, metavar="S", help="of each run; default: %(default)s")
    add("--cores", type=two_cores, default=(allowed[0], allowed[-1]), metavar="A,B",
        help="default: the first two")
    add("--ucx", type=ucx_program, action="append", default=[], metavar="PROGRAM",
        help="a ucx_perftest to run besides those on PATH")
    add("--json", action="store_true", help="print JSON")
    add("--write-docs", action="store_true", help="replace the figures and chart in docs/")
    add("--check", action="store_true", help="fail if an instruction count exceeds its budget")
    add("--quick", action="store_true", help="only see that the cases work, with no outside tool")
    options = parser.parse_args()

    if options.quick:
        options.rounds, options.seconds = 1, 0.02
    if options.rounds < 1 or not 0 < options.seconds <= 3600:
        parser.error("--rounds must be at least 1, and --seconds above 0 and at most 3600")
    if options.write_docs and (options.only or options.quick):
        parser.error("--write-docs needs a full run, without --only or --quick")
    try:
        pattern = re.compile(options.only or "")
    except re.error as error:
        parser.error(f"--only: {error}")
    rows = [row for row in all_rows(find_ucx(options.ucx)) if pattern.search(row.key)]
    if not rows:
        parser.error(f"no row's key matches {options.only!r}; see --list")
    if not (options.build / "bench/softdpu-bench").exists():
        parser.error(f"{options.build} has no bench/softdpu-bench; build its target `bench`")
    return options, rows


def run(options: argparse.Namespace, rows: list[Row]) -> report.Report:
    for name in [name for name in os.environ if name.startswith(("SOFTDPU_", "UCX_", "FI_"))]:
        del os.environ[name]
    refusal = "--quick runs no outside tool" if options.quick else enter_private_network()
    with tempfile.TemporaryDirectory(prefix="softdpu-bench-", dir="/dev/shm") as scratch:
        lab = Lab(options.build.resolve(), options.cores, options.seconds, options.quick,
                  Path(scratch), refusal)
        records = measure(lab, rows, options.rounds)
    return report.Report(
        report.FORMAT_VERSION, report.describe_machine(), lab.cores, options.rounds, lab.seconds,
        [judge(row, records) for row in rows], list(dict.fromkeys(lab.warnings)),
    )


def write_docs(result: report.Report) -> None:
    try:
        page = report.with_figures(PAGE.read_text("utf-8"), report.as_markdown(result))
        PAGE.with_name(report.CHART_NAME).write_text(chart.as_svg(result.rows), "utf-8")
        PAGE.write_text(page, "utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"bench: cannot update {PAGE}: {error}")


def main() -> None:
    # Unwinding ends the programs that are running, and removes their files.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    options, rows = parse_options()
    if options.list:
        print("\n".join(f"{row.key:28} {row.probe.name}" for row in rows))
        return
    result = run(options, rows)
    as_json = json.dumps(dataclasses.asdict(result), indent=2)
    print(as_json if options.json else report.as_text(result))
    if any(figure.status == "failed" for row in result.rows for figure in row.figures()):
        unchanged = ", so docs/ is unchanged" if options.write_docs else ""
        sys.exit(f"bench: a measurement failed{unchanged}")
    if options.check and (excesses := over_budget(rows, result.rows)):
        sys.exit("\n".join(f"bench: {line}" for line in excesses))
    if options.write_docs:
        write_docs(result)


if __name__ == "__main__":
    main()
