# SPDX-License-Identifier: Apache-2.0
"""Writes the manual pages and shell completions of each PROGRAM into SHARE, from its --help.

usage: generate.py VERSION SHARE PROGRAM...
"""

import shutil
import sys
from pathlib import Path

from command_help import read_command
from completions import for_bash, for_fish, for_zsh
from man_page import man_page, section_of, title_of


def generate(version: str, share: Path, programs: list[str]) -> None:
    files = {}
    for path in programs:
        name = Path(path).name
        program = read_command(path, [name])
        for command in program.walk():
            page = f"man/man1/{title_of(command)}.{section_of(command)}"
            files[page] = man_page(command, version)
        files[f"bash-completion/completions/{name}"] = for_bash(program)
        files[f"zsh/site-functions/_{name}"] = for_zsh(program)
        files[f"fish/vendor_completions.d/{name}.fish"] = for_fish(program)

    if share.exists():
        shutil.rmtree(share)  # it may have the page of a subcommand that is gone
    for name, text in files.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(text, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    generate(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
