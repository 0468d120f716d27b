# SPDX-License-Identifier: Apache-2.0
"""Compares what a shared library exports with a committed list, one symbol a line."""

import argparse
import subprocess
import sys
from pathlib import Path

# Some linkers export these from every library.
LINKER_SYMBOLS = {"__bss_start", "_edata", "_end", "_init", "_fini"}


def exported_by(library: Path) -> set[str]:
    command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", str(library)]
    names = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    return set(names) - LINKER_SYMBOLS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("list", type=Path)
    parser.add_argument("--add", action="store_true", help="list the new symbols; removes none")
    parser.add_argument("--left-out", action="append", default=[], metavar="PREFIX",
                        help="this build lacks the symbols that start so")
    options = parser.parse_args()

    exported = exported_by(options.library)
    listed = set(options.list.read_text().split())
    if options.add:
        listed |= exported
        options.list.write_text("".join(f"{name}\n" for name in sorted(listed)))

    gone = {name for name in listed - exported if not name.startswith(tuple(options.left_out))}
    for name in sorted(gone):
        print(f"{options.library.name} no longer exports {name}: programs that use it cannot load")
    for name in sorted(exported - listed):
        print(f"{options.library.name} exports {name}, which is not in {options.list.name}: "
              "hide it, or build the target list_exports")
    return 1 if gone or exported - listed else 0


if __name__ == "__main__":
    sys.exit(main())
