# SPDX-License-Identifier: Apache-2.0
"""Checks the README and the manual against the tree: what they name must exist.

usage: check_pages.py ROOT SOFTDPU
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FENCED = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
SOURCE_FOLDERS = ("bench", "cmake", "docs", "examples", "include", "src", "tests", "tools")


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text("utf-8"))


def links_in(text: str) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", SPAN.sub("", text))


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rows_of(text: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")[1:-1]]
            for line in text.splitlines() if line.startswith("|")]


def rounds_to(measured: str, shown: str) -> bool:
    """Each is a number and a unit. `shown` may have fewer digits."""
    exact, _, unit = measured.partition(" ")
    number, _, shown_unit = shown.partition(" ")
    digits = len(number.replace(".", "").strip("0"))
    return unit == shown_unit and float(f"{float(exact):.{digits}g}") == float(number)


class Manual:
    def __init__(self, root: Path, softdpu: str) -> None:
        self.root = root
        self.softdpu = softdpu
        self.install = Path(softdpu).parents[1]
        self.readme = root / "README.md"
        self.pages = sorted((root / "docs").rglob("*.md"))

    def text_under(self, *folders: str) -> str:
        return "\n".join(path.read_text("utf-8", "replace") for folder in folders
                         for path in (self.root / folder).rglob("*") if path.is_file())

    @cache
    def help_of(self, *words: str) -> str:
        return subprocess.run([self.softdpu, *words, "--help"], check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def subcommands(self, *words: str) -> list[str]:
        listing = self.help_of(*words).partition("Subcommands:\n")[2].partition("\n\n")[0]
        return re.findall(r"^  (\S+)", listing, re.MULTILINE)

    def options(self, *words: str) -> set[str]:
        names = re.findall(r"^  (-[-\w,]+)", self.help_of(*words), re.MULTILINE)
        return set(",".join(names).split(","))

    def broken_links(self, page: Path) -> Iterator[str]:
        for link in links_in(prose_of(page)):
            if re.match(r"\w+:", link):
                continue
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists():
                yield f"the link {link} leads nowhere"
            elif anchor and anchor not in anchors_of(target):
                yield f"the link {link} names no heading"

    def unknown_commands(self, page: Path) -> Iterator[str]:
        text = page.read_text("utf-8")
        code = SPAN.findall(prose_of(page)) + FENCED.findall(text)
        typed = r"(?:^|[$(/&] ?|exec |do )softdpu ([a-z].*?)(?: -- |[|&;#)]|$)"
        for line in re.findall(typed, "\n".join(code), re.MULTILINE):
            words = line.split()
            command: list[str] = []
            while words and words[0] in self.subcommands(*command):
                command.append(words.pop(0))
            options = {word.partition("=")[0] for word in words if word.startswith("--")} - {"--"}
            if not command or options - self.options(*command):
                yield f"`softdpu {line.strip()}` has a subcommand or option that does not exist"

    def unknown_names(self, page: Path) -> Iterator[str]:
        """Of DOCA's functions, our rules and variables, and the tree's files."""
        for span in SPAN.findall(prose_of(page)):
            function = re.fullmatch(r"((?:doca|softdpu_nvme|__dpa)_\w+)\(\)", span)
            rule = re.fullmatch(r"([a-z-]+)\.[a-z-]+", span)
            path = re.fullmatch(rf"(?:{'|'.join(SOURCE_FOLDERS)})/[\w./-]+", span)
            variable = re.match(r"SOFTDPU_[A-Z_]*[A-Z]", span)
            if function:
                known = re.search(rf"\b{function[1]}\b", self.headers())
            elif rule and any(id.startswith(rule[1] + ".") for id in self.rules()):
                known = span in self.rules() or span.rpartition(".")[2] in ("md", "c", "h", "cpp")
            elif path:
                source = re.sub(r"\w+_test$", "", span)  # a test program is built from its folder
                known = any((tree / source).exists() for tree in (self.root, self.install))
            else:
                known = not variable or variable[0] in self.sources()
            if not known:
                yield f"`{span}` does not exist"

    @cache
    def headers(self) -> str:
        return self.text_under("include")

    @cache
    def sources(self) -> str:
        top = (self.root / "CMakeLists.txt").read_text("utf-8")
        return top + self.text_under(*(name for name in SOURCE_FOLDERS if name != "docs"))

    @cache
    def rules(self) -> set[str]:
        page = self.root / "docs/reference/rules.md"
        return {row[0].strip("`") for row in rows_of(prose_of(page))}

    def unlisted_pages(self) -> Iterator[str]:
        index = self.root / "docs/README.md"
        listed = {index.parent / link
                  for row in rows_of(prose_of(index)) for link in links_in(row[0])}
        for page in self.pages:
            if page not in listed | {index}:
                yield f"it lacks {page.relative_to(self.root)}"

    def stale_figures(self) -> Iterator[str]:
        measured = [[cell.partition(" ±")[0] for cell in row]
                    for row in rows_of(prose_of(self.root / "docs/reference/performance.md"))]
        table = rows_of(prose_of(self.readme).partition("## Speed")[2].partition("\n## ")[0])[2:]
        if not table:
            yield "it has no table under Speed"
        for work, ours, peers, _ in table:
            if not any(rounds_to(row[1], ours) and rounds_to(row[3], peers)
                       for row in measured if len(row) > 3):
                yield f"the figures for '{work}' are in no row of docs/reference/performance.md"

    def undocumented_settings(self) -> Iterator[str]:
        settings = (self.root / "docs/reference/settings.md").read_text("utf-8")
        wanted = [f"softdpu {name}" for name in self.subcommands()] + sorted(self.options("run"))
        yield from (f"it lacks {name}" for name in wanted if name not in settings)

    def problems(self) -> Iterator[str]:
        for page in [self.readme, self.root / "CONTRIBUTING.md", self.root / "SECURITY.md",
                     *self.pages]:
            for check in (self.broken_links, self.unknown_commands, self.unknown_names):
                yield from (f"{page.relative_to(self.root)}: {what}" for what in check(page))
        yield from (f"docs/README.md: {what}" for what in self.unlisted_pages())
        yield from (f"README.md: {what}" for what in self.stale_figures())
        yield from (f"docs/reference/settings.md: {what}" for what in self.undocumented_settings())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit("\n".join(Manual(Path(sys.argv[1]), sys.argv[2]).problems()) or 0)
