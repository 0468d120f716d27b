# SPDX-License-Identifier: Apache-2.0
"""Checks that a page of the manual shows what the product prints.

The commands of its `console` blocks run in one shell, in a copy of the page's example folder. Each
must print what the page shows, and succeed unless `echo $?` follows. One that ends in `&` is
awaited until it has printed that many lines. Each `c` block must be part of a source in the folder.
"""

import argparse
import difflib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

PATIENCE_SECONDS = 120
END_MARK = "end of command, status "

# What differs between runs.
VARIABLE_PARTS = [
    (r"0x[0-9a-f]{6,}", "ADDRESS"),
    (r"\([^()]*/([\w.]+:\d+\))", r"(\1"),  # a source's folder
    (r"(on the fabric ).*", r"\1PATH"),
    (r"(data race ).*/", r"\1"),  # a source's folder again
    (r"^ *\d+\.\d\d% ", "SHARE "),  # of a profile's samples
    (r"^(PID|\d+) {2,}", "PID  "),  # the first column of top, which is as wide as its ids
]


@dataclass
class Step:
    command: str
    output: list[str] = field(default_factory=list)


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def steps_of(page: str) -> list[Step]:
    steps = []
    for line in "".join(blocks(page, "console")).splitlines():
        if line.startswith("$ "):
            steps.append(Step(line[2:]))
        else:
            steps[-1].output.append(line)
    return steps


def comparable(lines: list[str]) -> list[str]:
    for pattern, replacement in VARIABLE_PARTS:
        lines = [re.sub(pattern, replacement, line) for line in lines]
    return lines


def write_script(path: Path, body: str) -> None:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def environment_for(scratch: Path, sdk: Path, compiler: str) -> dict[str, str]:
    # A sanitized SDK needs the compiler that built it. A link would not do for ccache's wrappers.
    cc = scratch / "bin" / "cc"
    cc.parent.mkdir()
    write_script(cc, f'PATH={shlex.quote(os.environ["PATH"])}\nexec {shlex.quote(compiler)} "$@"')
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith("SOFTDPU_") and name != "CFLAGS"}
    return inherited | {"PATH": f"{cc.parent}:{sdk / 'bin'}:{os.environ['PATH']}",
                        "SOFTDPU_FABRIC": str(scratch / "fabric"), "HOME": str(scratch)}


def run(shell: "subprocess.Popen[str]", step: Step) -> tuple[list[str], int]:
    """Returns the command's output, as far as it came in time, and its status."""
    assert shell.stdin and shell.stdout
    shell.stdin.write(f'(exit "${{status:-0}}"); {{ {step.command}\n}} </dev/null 2>&1\n'
                      f'status=$?; echo "{END_MARK}$status"\n')
    shell.stdin.flush()
    least_lines = len(step.output) if step.command.endswith("&") else 0
    output: list[str] = []
    status = None
    try:
        while status is None or len(output) < least_lines:
            line = shell.stdout.readline()
            if not line:
                return output + ["(the shell ended)"], 1
            if line.startswith(END_MARK):
                status = int(line.removeprefix(END_MARK))
            else:
                output.append(line.rstrip("\n"))
    except TimeoutError:
        return output + [f"(no more within {PATIENCE_SECONDS} s)"], 1
    return output, status


def replay(shell: "subprocess.Popen[str]", steps: list[Step]) -> None:
    for step, following in zip(steps, steps[1:] + [Step("")]):
        print("$", step.command, flush=True)
        signal.alarm(PATIENCE_SECONDS)
        output, status = run(shell, step)
        # top reports a process that a loaded machine has not run for a while, and does not wait.
        while status == 0 and any(line.endswith("not answering") for line in output):
            output, status = run(shell, step)
        difference = list(difflib.unified_diff(comparable(step.output), comparable(output),
                                               "the page", "the product", lineterm=""))
        if difference:
            sys.exit("\n".join(difference))
        if status != 0 and following.command != "echo $?":
            sys.exit(f"it ended with status {status}, which the page does not show")


def check_excerpts(page: str, folder: Path) -> None:
    sources = [path.read_text() for path in folder.glob("*.[ch]")]
    for excerpt in blocks(page, "c"):
        if not any(excerpt in source for source in sources):
            sys.exit(f"no source in {folder} has this excerpt:\n{excerpt}")


def time_out(*_: object) -> NoReturn:
    raise TimeoutError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sdk", type=Path, required=True)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--until", help="the heading of the first section to leave out")
    parser.add_argument("page", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()

    page = options.page.read_text()
    check_excerpts(page, options.folder)
    steps = steps_of(page[:page.index(options.until)] if options.until else page)
    if not steps:
        sys.exit(f"{options.page} shows no command")

    signal.signal(signal.SIGALRM, time_out)
    with tempfile.TemporaryDirectory(prefix="softdpu-docs-") as name:
        scratch = Path(name)
        # The shell's own stderr has only its notes on jobs; each command's joins its stdout.
        with subprocess.Popen(["bash"], cwd=shutil.copytree(options.folder, scratch / "work"),
                              env=environment_for(scratch, options.sdk.resolve(), options.cc),
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True,
                              start_new_session=True) as shell:
            try:
                replay(shell, steps)
            finally:
                signal.alarm(0)
                os.killpg(shell.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
