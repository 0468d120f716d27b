# SPDX-License-Identifier: Apache-2.0
"""Runs the commands that the README and the first pages of the manual show, as a reader would.

The `sh` blocks of the pages run in order, in one shell that stops at the first failure. It starts
in a stand-in for a fresh clone, with a home folder that holds my_project/, in a mount namespace
with an /opt of its own. ./dev and all that it installs are real, but for these:

  cmake    does not build again: each preset's folder is the build that is being tested
  ctest    runs one test, and not the suite that this is a part of
  apt-get  installs nothing
  sudo     runs its command, since the namespace has made us root

`./dev test-package` builds and installs from a real clone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from replay import blocks, write_script

CANNOT_RUN = 77
SOURCE = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "docs/guide/getting-started.md", "docs/guide/ci.md"]

STAND_INS = {
    "cmake": """case $1 in
      --preset) "$REAL_CMAKE" --list-presets | grep -q "\\"$2\\"" && ln -sfn "$BUILD" "build/$2" ;;
      --build) test -f "$2/CMakeCache.txt" ;;
      *) exec "$REAL_CMAKE" "$@" ;;
    esac""",
    "ctest": """test "$1" = --test-dir && folder=$2 && shift 2 &&
      exec "$REAL_CTEST" --test-dir "$folder/tests/tools/softdpu" "$@" -R '^command[.]Demo[.]'""",
    "apt-get": "true",
    "sudo": 'exec "$@"',
}


def script_for(pages: dict[str, str]) -> str:
    lines = ['"$SOURCE/tests/support/own_opt.sh" "$HOME/../opt" "$SOURCE" "$BUILD"']
    for name, text in pages.items():
        commands = blocks(text, "sh")
        if not commands:
            sys.exit(f"{name} shows no command")
        lines += [f": {name}", *commands]
    return "\n".join(lines)


def prepare(scratch: Path) -> None:
    for folder in ("bin", "opt", "tmp", "clone/build"):
        (scratch / folder).mkdir(parents=True)
    for name, body in STAND_INS.items():
        write_script(scratch / "bin" / name, body)
    for entry in SOURCE.iterdir():
        if entry.name != "build":
            (scratch / "clone" / entry.name).symlink_to(entry)
    project = shutil.copytree(SOURCE / "tests/docs/my_project", scratch / "home/my_project")
    for example in ("comch_stream", "dpa_initiator_target"):
        shutil.copytree(SOURCE / "examples" / example, project / example)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--build", "--cmake", "--ctest"):
        parser.add_argument(option, required=True)
    options = parser.parse_args()

    # With a PID namespace, nothing that a command starts outlives the shell.
    unshare = ["unshare", "--mount", "--pid", "--mount-proc", "--kill-child"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    if subprocess.run([*unshare, "true"]).returncode != 0:
        print("skipped: cannot make a mount namespace")
        return 1 if "CI" in os.environ else CANNOT_RUN

    script = script_for({name: (SOURCE / name).read_text("utf-8") for name in PAGES})
    with tempfile.TemporaryDirectory(prefix="softdpu-docs-") as name:
        scratch = Path(name)
        prepare(scratch)
        environment = {
            "PATH": f"{scratch / 'bin'}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(scratch / "home"), "TMPDIR": str(scratch / "tmp"),
            "SOFTDPU_FABRIC": str(scratch / "fabric"),
            "SOFTDPU_STALL_AFTER": "0",  # a loaded machine is no stall
            "CCACHE_DISABLE": "1", "SOURCE": str(SOURCE),
            "BUILD": options.build, "REAL_CMAKE": options.cmake, "REAL_CTEST": options.ctest,
        }
        return subprocess.run([*unshare, "bash", "-exo", "pipefail", "-c", script],
                              cwd=scratch / "clone", env=environment,
                              stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main())
