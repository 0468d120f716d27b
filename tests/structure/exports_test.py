# SPDX-License-Identifier: Apache-2.0
"""Builds a small library, and gives exports.py lists that differ from it."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = "int puts(const char*); static void hidden(void) { puts(__func__); }" \
         "void one(void) { hidden(); } void two(void) {}"
GONE = "libsmall.so no longer exports three: programs that use it cannot load\n"


class Exports(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.library, cls.list = Path(folder.name, "libsmall.so"), Path(folder.name, "small.symbols")
        subprocess.run([os.environ["CC"], "-shared", "-fPIC", "-xc", "-", "-o", cls.library],
                       input=SOURCE, text=True, check=True)

    def check(self, listed, *options):
        self.list.write_text(listed)
        script = Path(__file__).with_name("exports.py")
        done = subprocess.run([sys.executable, "-B", script, self.library, self.list, *options],
                              stdout=subprocess.PIPE, text=True)
        return done.returncode, done.stdout

    def test_a_library_that_matches_its_list_passes(self):
        self.assertEqual(self.check("one\ntwo\n"), (0, ""))

    def test_a_missing_symbol_fails(self):
        self.assertEqual(self.check("one\nthree\ntwo\n"), (1, GONE))

    def test_a_new_symbol_fails_until_it_is_added(self):
        status, said = self.check("two\n")
        self.assertEqual(status, 1)
        self.assertIn("libsmall.so exports one, which is not in small.symbols", said)
        self.assertEqual(self.list.read_text(), "two\n")

        self.assertEqual(self.check("two\n", "--add"), (0, ""))
        self.assertEqual(self.list.read_text(), "one\ntwo\n")

    def test_adding_keeps_a_missing_symbol_and_still_fails(self):
        self.assertEqual(self.check("three\n", "--add"), (1, GONE))
        self.assertEqual(self.list.read_text(), "one\nthree\ntwo\n")

    def test_only_what_the_build_left_out_may_be_missing_and_it_stays_listed(self):
        self.assertEqual(self.check("extra_a\nthree\n", "--left-out=extra_", "--add"), (1, GONE))
        self.assertEqual(self.list.read_text(), "extra_a\none\nthree\ntwo\n")


if __name__ == "__main__":
    unittest.main()
