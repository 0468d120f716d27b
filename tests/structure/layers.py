# SPDX-License-Identifier: Apache-2.0
"""Checks that every #include of a source tree is allowed by the tables of its architecture page.

usage: layers.py ROOT
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Optional

PAGE = "docs/contributing/architecture.md"
LAYERS_HEADING = "| Folder | Holds | May use |"
EXCEPTIONS_HEADING = "| These | Also include | Because |"
CHECKED = ("include", "src", "tools", "bench", "examples", "tests")
PUBLIC = "include/"
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".inc"}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]', re.MULTILINE)
RAW_STRING = re.compile(r'\bR"(\w*)\(.*?\)\1"', re.DOTALL)


class BadTable(Exception):
    pass


def rows_under(heading: str, page: str) -> Iterator[list[str]]:
    lines = page.splitlines()
    if heading not in lines:
        raise BadTable(f"no table is headed {heading}")
    for line in lines[lines.index(heading) + 2:]:
        if not line.startswith("|"):
            return
        cells = [cell.strip() for cell in line.strip()[1:-1].split("|")]
        if len(cells) != 3:
            raise BadTable(f"this row needs three cells: {line}")
        yield cells


def paths_in(cell: str) -> list[str]:
    return re.findall(r"`([^`]+)`", cell)


def covers(entry: str, path: str) -> bool:
    """An entry of a table is a file, or a folder if it ends with a slash."""
    return path.startswith(entry) if entry.endswith("/") else path == entry


class Tables:
    def __init__(self, page: str) -> None:
        # Each folder, and all that it may use. A row names only rows above it: there is no cycle.
        self.reach: dict[str, set[str]] = {}
        for folders, _, may_use in rows_under(LAYERS_HEADING, page):
            below = {PUBLIC}
            for used in paths_in(may_use):
                if used not in self.reach:
                    raise BadTable(f"{folders} may use `{used}`, which is in no row above it")
                below |= self.reach[used]
            for folder in paths_in(folders):
                if folder in self.reach:
                    raise BadTable(f"`{folder}` has two rows")
                self.reach[folder] = below | {folder}

        self.exceptions: set[tuple[str, str]] = set()
        for users, headers, reason in rows_under(EXCEPTIONS_HEADING, page):
            if not reason:
                raise BadTable(f"the exception for {users} gives no reason")
            self.exceptions |= {(u, h) for u in paths_in(users) for h in paths_in(headers)}

    def layer_of(self, path: str) -> Optional[str]:
        around = [folder for folder in self.reach if covers(folder, path)]
        return max(around, key=len) if around else None

    def exceptions_for(self, source: str, header: str) -> set[tuple[str, str]]:
        return {(u, h) for u, h in self.exceptions if covers(u, source) and covers(h, header)}


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.sources = sorted(
            path.relative_to(root).as_posix()
            for top in CHECKED
            for path in (root / top).rglob("*")
            if path.suffix in SUFFIXES and path.is_file()
        )
        self.by_ending: dict[str, list[str]] = defaultdict(list)
        for source in self.sources:
            parts = source.split("/")
            for start in range(len(parts)):
                self.by_ending["/".join(parts[start:])].append(source)

    def includes(self, source: str) -> Iterator[tuple[int, list[str]]]:
        """Each include's line, and the files of ours that it could mean under some include path."""
        text = (self.root / source).read_text(encoding="utf-8", errors="replace")
        text = RAW_STRING.sub(lambda string: "\n" * string[0].count("\n"), text)
        for match in INCLUDE.finditer(text):
            beside = os.path.normpath(os.path.join(os.path.dirname(source), match[1]))
            meanings = [beside] if (self.root / beside).is_file() else self.by_ending.get(match[1])
            if meanings:
                yield text.count("\n", 0, match.start()) + 1, meanings


def faults(tree: Tree, tables: Tables) -> Iterator[str]:
    unknown: set[str] = set()
    needless = set(tables.exceptions)
    for source in tree.sources:
        layer = tables.layer_of(source)
        if layer is None:
            unknown.add(os.path.dirname(source))
            continue
        for line, meanings in tree.includes(source):
            if any(tables.layer_of(header) in tables.reach[layer] for header in meanings):
                continue
            excuses = {e for header in meanings for e in tables.exceptions_for(source, header)}
            needless -= excuses
            if not excuses:
                yield f"{source}:{line}: {layer} may not include {' or '.join(meanings)}"
    for folder in sorted(unknown):
        yield f"{folder}/ is in no row of the layer table"
    for folder in tables.reach:
        if not (tree.root / folder).is_dir():
            yield f"{PAGE}: there is no folder {folder}"
    for user, header in sorted(needless):
        yield f"{PAGE}: {user} needs no exception for {header}"


def main(root: Path) -> int:
    try:
        found = list(faults(Tree(root), Tables((root / PAGE).read_text(encoding="utf-8"))))
    except BadTable as error:
        found = [f"{PAGE}: {error}"]
    if found:
        print(*found, f'See "Layers" in {PAGE}.', sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
