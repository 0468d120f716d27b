# SPDX-License-Identifier: Apache-2.0
"""Plants functions without a doc comment, for `./dev docs` to find."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "tools/reference/build.sh"

DOCUMENTED = """/* The licence. */
/* The header's purpose. */
#define A_MACRO 1
struct thing { int member; };
/** Makes a thing. */
DOCA_STABLE int make_thing(void);
"""
PLANTED = """DOCA_STABLE int follows_a_documented_one(void);
/* Not a doc comment. */
DOCA_EXPERIMENTAL int has_a_plain_comment(void);
SOFTDPU_INLINE int is_inline(void) { return 0; }
#if 0
DOCA_STABLE int is_of_another_release(void);
#endif
"""


def build_reference(header):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "thing.h").write_text(header)
        return subprocess.run([BUILD, folder, f"{folder}/reference", "1.0"], text=True,
                              capture_output=True)


class Reference(unittest.TestCase):
    def test_only_functions_need_a_comment(self):
        built = build_reference(DOCUMENTED)
        self.assertEqual(built.returncode, 0, built.stderr)

    def test_each_function_without_its_own_is_named(self):
        built = build_reference(DOCUMENTED + PLANTED)
        self.assertEqual(built.returncode, 1)
        self.assertEqual(re.findall(r"(\w+) has no doc comment", built.stderr),
                         re.findall(r"(\w+)\(void\)", PLANTED))


if __name__ == "__main__":
    unittest.main()
