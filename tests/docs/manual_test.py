# SPDX-License-Identifier: Apache-2.0
"""Reads the generated manual pages with man, and presses Tab in real shells.

usage: manual_test.py SDK
"""

import os
import pty
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SDK = Path(sys.argv.pop(1))
SHARE = SDK / "share"

# What is typed, and what Tab must make of it.
COMPLETIONS = {
    "softdpu doct": "softdpu doctor",
    "softdpu wire cap": "softdpu wire capture",
    "softdpu run --side d": "softdpu run --side dpu",
    "softdpu run --strict --stall": "softdpu run --strict --stall-after",
    "softdpu run --profile la": "softdpu run --profile lab.yaml",
    "softdpu run -- softdpu dev": "softdpu run -- softdpu devices",
    "softdpu nvmf serve --allow": "softdpu nvmf serve --allow-host",
    "softdpu top --stri": "softdpu top --stri",
    "dpacc --app": "dpacc --app-name",
    "dpacc ker": "dpacc kernels.c",
    "doca_caps --list-r": "doca_caps --list-rep-devs",
}


def output_of(*command, **options):
    return subprocess.run(command, check=True, encoding="utf-8", capture_output=True, **options)


def helps_of(program, *words):
    text = output_of(program, *words, "--help").stdout
    yield "-".join([program.name, *words]), text
    listing = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        yield from helps_of(program, *words, name)


class ManualPages(unittest.TestCase):
    def test_each_command_has_a_page_with_every_word_of_its_help(self):
        programs = [path for folder in ("bin", "tools") for path in (SDK / folder).iterdir()
                    if not path.name.startswith("softdpu-")]
        helps = dict(pair for program in programs for pair in helps_of(program))
        self.assertLessEqual({"softdpu-nvmf-serve", "dpacc"}, set(helps))
        for name, text in helps.items():
            with self.subTest(name):
                page = output_of("man", "--warnings", "-M", SHARE / "man", name,
                                 env={"PATH": os.defpath, "LC_ALL": "C.UTF-8", "MANWIDTH": "200"})
                self.assertEqual(page.stderr, "")
                without_headings = re.sub(r"^\w+:", "", text, flags=re.MULTILINE)
                self.assertEqual(set(without_headings.split()) - set(page.stdout.split()), set())


class Completions(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        for name in ("lab.yaml", "kernels.c"):
            Path(folder.name, name).touch()
        self.place = {"cwd": folder.name,
                      "env": {"PATH": f"{SDK}/bin:{SDK}/tools:{os.defpath}", "HOME": folder.name,
                              "TERM": "vt100", "LC_ALL": "C.UTF-8", "XDG_DATA_DIRS": str(SHARE)}}

    def press_tab_in(self, shell, setup):
        """Each line is completed, and then Ctrl-A puts `echo` before it."""
        lines = [setup, *(f"{typed}\t\x01echo >>completed " for typed in COMPLETIONS), "exit"]
        keyboard, terminal = pty.openpty()
        with subprocess.Popen(["setsid", "--ctty", *shell], stdin=terminal, stdout=terminal,
                              stderr=terminal, **self.place):
            os.close(terminal)
            os.write(keyboard, "".join(line + "\n" for line in lines).encode())
            screen = b""
            try:
                while shown := os.read(keyboard, 4096):
                    screen += shown
            except OSError:  # how Linux says that the shell has closed the terminal
                pass
        os.close(keyboard)
        completed = Path(self.place["cwd"], "completed").read_text().splitlines()
        self.assertEqual(completed, list(COMPLETIONS.values()), screen)

    def test_bash(self):
        self.press_tab_in(["bash", "--norc"], ". /usr/share/bash-completion/bash_completion")

    def test_zsh(self):
        self.press_tab_in(["zsh", "-f"], f"bindkey -e; fpath=('{SHARE}/zsh/site-functions' $fpath);"
                                         " autoload compinit; compinit -uD")

    def test_fish(self):
        for typed, whole in COMPLETIONS.items():
            if " -- " in typed:
                continue  # after `--` fish offers files
            with self.subTest(typed):
                offers = output_of("fish", "-c", f"complete -C '{typed}'", **self.place)
                self.assertEqual(offers.stderr, "")
                self.assertEqual([line.split("\t")[0] for line in offers.stdout.splitlines()][:1],
                                 [] if typed == whole else whole.split()[-1:])


if __name__ == "__main__":
    unittest.main()
