# SPDX-License-Identifier: Apache-2.0
"""Plants each kind of mistake in a copy of the manual, for check_pages.py to find.

usage: check_pages_test.py SOFTDPU
"""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from check_pages import Manual

SOURCE = Path(__file__).resolve().parents[2]
SOFTDPU = sys.argv.pop(1)

PLANTED = """
[a](gone.md) [b](libraries/dma.md#gone) [c](libraries/dma.md#failures)
`doca_dma_fly()` `doca_dma_create()`
`dma.too-small` `dma.too-big` `src/gone.cpp` `src/base/` `SOFTDPU_{}=1` `SOFTDPU_SIDE=dpu`
`softdpu fly` `softdpu nvmf read --depth 1` `softdpu nvmf bench --depth 1`

```sh
softdpu run --slide dpu -- ./app
softdpu run --side dpu -- ./app --slide
```
""".format("MOOD")


class PlantedMistakes(unittest.TestCase):
    def test_each_is_found_and_nothing_else(self):
        with tempfile.TemporaryDirectory() as name:
            root = Path(name)
            for entry in SOURCE.iterdir():
                if entry.name not in ("docs", "README.md"):
                    (root / entry.name).symlink_to(entry)
            shutil.copytree(SOURCE / "docs", root / "docs")
            (root / "docs/new.md").write_text(PLANTED)
            readme = (SOURCE / "README.md").read_text("utf-8")
            (root / "README.md").write_text(readme.replace(" GB/s |", "9 GB/s |", 1), "utf-8")
            settings = root / "docs/reference/settings.md"
            settings.write_text(settings.read_text("utf-8").replace("--stall-after", "X"), "utf-8")

            found = list(Manual(root, SOFTDPU).problems())

        expected = ["gone.md leads", "#gone names", "softdpu fly", "nvmf read", "--slide dpu",
                    "doca_dma_fly", "dma.too-small", "src/gone.cpp", "_MOOD", "lacks docs/new.md",
                    "in no row", "lacks --stall-after"]
        self.assertEqual(len(found), len(expected), found)
        for problem, part in zip(found, expected):
            self.assertIn(part, problem)


if __name__ == "__main__":
    unittest.main()
