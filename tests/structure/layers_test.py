# SPDX-License-Identifier: Apache-2.0
"""Plants faults in a small tree, and expects layers.py to name each."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PAGE = """
| Folder | Holds | May use |
| --- | --- | --- |
| `include/` | | |
| `src/low/` | | |
| `src/middle/` | | `src/low/` |
| `src/middle/private/` | | `src/middle/` |
| `src/left/`, `src/right/` | | `src/middle/` |
| `tests/` | | |

| These | Also include | Because |
| --- | --- | --- |
| `tests/inside/` | `src/low/ring.hpp` | no call reaches it |
"""

SOUND_TREE = {
    "docs/contributing/architecture.md": PAGE,
    "include/api.h": "#include <stdint.h>\n",
    "src/low/ring.hpp": "#include <api.h>\n",
    "src/low/lock.hpp": '#include "low/ring.hpp"\n#include "generated.inc"\n',
    "src/middle/seam.hpp": '#include "low/lock.hpp"\n',
    "src/middle/private/device.hpp": '#include "../seam.hpp"\n',
    "src/left/part/left.hpp": '#include "middle/seam.hpp"\n#include "low/ring.hpp"\n',
    "src/right/right.hpp": "",
    "tests/inside/ring_test.cpp": '#include "low/ring.hpp"\n',
    "tests/program_test.cpp": 'auto program = R"(\n#include "low/lock.hpp"\n)";\n',
}


def check(changes):
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**SOUND_TREE, **changes}.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        command = [sys.executable, "-B", Path(__file__).with_name("layers.py"), root]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return done.returncode, done.stdout.splitlines()[:-1]


class Layers(unittest.TestCase):
    def expect_fault(self, changes, fault):
        self.assertEqual(check(changes), (1, [fault]))

    def expect_page_fault(self, old, new, fault):
        page = "docs/contributing/architecture.md"
        self.expect_fault({page: PAGE.replace(old, new)}, f"{page}: {fault}")

    def test_a_sound_tree_passes(self):
        self.assertEqual(check({}), (0, []))

    def test_an_include_that_points_up_fails_however_it_is_spelt(self):
        for name in '"middle/seam.hpp"', "<middle/seam.hpp>", '"../middle/seam.hpp"', '"seam.hpp"':
            with self.subTest(name):
                self.expect_fault(
                    {"src/low/a.cpp": f"\n#  include {name}  // why\n"},
                    "src/low/a.cpp:2: src/low/ may not include src/middle/seam.hpp")

    def test_folders_of_one_row_may_not_use_each_other(self):
        self.expect_fault({"src/left/a.c": '#include "right/right.hpp"'},
                          "src/left/a.c:1: src/left/ may not include src/right/right.hpp")

    def test_a_folder_with_a_row_of_its_own_does_not_come_with_its_parent(self):
        self.expect_fault({"src/left/a.c": '#include "middle/private/device.hpp"'},
                          "src/left/a.c:1: src/left/ may not include src/middle/private/device.hpp")

    def test_a_public_header_may_not_use_a_private_one(self):
        self.expect_fault({"include/api.h": '#include "low/ring.hpp"'},
                          "include/api.h:1: include/ may not include src/low/ring.hpp")

    def test_an_unknown_folder_fails(self):
        for folder in "src/new/", "tools/new/", "bench/", "examples/new/":
            with self.subTest(folder):
                self.expect_fault({folder + "a.c": ""}, f"{folder} is in no row of the layer table")

    def test_an_exception_covers_only_its_folder_and_its_header(self):
        self.expect_fault({"tests/a.cpp": '#include "low/ring.hpp"'},
                          "tests/a.cpp:1: tests/ may not include src/low/ring.hpp")
        self.expect_fault({"tests/inside/a.cpp": '#include "low/lock.hpp"'},
                          "tests/inside/a.cpp:1: tests/ may not include src/low/lock.hpp")

    def test_an_exception_must_be_needed_and_give_a_reason(self):
        self.expect_fault(
            {"tests/inside/ring_test.cpp": ""},
            "docs/contributing/architecture.md: "
            "tests/inside/ needs no exception for src/low/ring.hpp")
        self.expect_page_fault("no call reaches it", "",
                               "the exception for `tests/inside/` gives no reason")

    def test_the_table_cannot_state_a_cycle(self):
        self.expect_page_fault("| `src/low/` | | |", "| `src/low/` | | `src/left/` |",
                               "`src/low/` may use `src/left/`, which is in no row above it")
        self.expect_page_fault("| `tests/` | | |", "| `src/low/` | | `src/left/` |",
                               "`src/low/` has two rows")

    def test_a_row_for_a_folder_that_has_gone_fails(self):
        self.expect_page_fault("`src/right/`", "`src/right/`, `src/old/`",
                               "there is no folder src/old/")

    def test_a_table_that_cannot_be_read_fails(self):
        self.expect_page_fault("May use", "Uses", "no table is headed | Folder | Holds | May use |")
        self.expect_page_fault("| `tests/` | | |", "| `tests/` | |",
                               "this row needs three cells: | `tests/` | |")


if __name__ == "__main__":
    unittest.main()
