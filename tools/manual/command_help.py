# SPDX-License-Identifier: Apache-2.0
"""Reads a command's --help, and that of each subcommand. CLI11 and doca_argp lay it out alike."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

# What CLI11 puts after an option's value.
REMARKS = re.compile(r" (\.\.\.|REQUIRED|(Excludes|Needs):.*)")


@dataclass
class Entry:
    """A row of a table: an option, a subcommand or a variable, and what it means."""
    term: str
    meaning: str


@dataclass
class Block:
    """Lines between empty ones: a table, prose, or an example."""
    heading: str
    lines: list[str]

    def entries(self) -> list[Entry]:
        """Empty unless the block is a table."""
        if self.heading.startswith("Example") or not self.lines[0].startswith("  "):
            return []
        rows: list[Entry] = []
        for line in self.lines:
            if line.startswith("   ") and rows:
                rows[-1].meaning = f"{rows[-1].meaning} {line.strip()}".strip()
            else:
                term, _, meaning = line.strip().partition("  ")
                rows.append(Entry(term, meaning.strip()))
        return rows if rows[0].term.startswith("-") or all(row.meaning for row in rows) else []


@dataclass
class Option:
    name: str
    value: str  # as the help shows it; empty if the option takes none
    meaning: str

    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []


@dataclass
class Command:
    words: list[str]
    usage: str
    blocks: list[Block]
    subcommands: list["Command"]

    def summary(self) -> str:
        return re.split(r"\.(?: |$)", self.blocks[0].lines[0])[0]

    def options(self) -> Iterator[Option]:
        for entry in (entry for block in self.blocks for entry in block.entries()):
            if entry.term.startswith("-"):
                for spelling in re.split(r", ?(?=-)", REMARKS.sub("", entry.term)):
                    name, _, value = spelling.partition(" ")
                    # In `-l, --log-level <level>` the value is that of both.
                    shared = re.fullmatch(rf"{name}, ?--\S+ (\S+)", entry.term)
                    yield Option(name, shared[1] if shared else value, entry.meaning)

    def runs_a_command(self) -> bool:
        """Whether an example gives it one, after `--`."""
        typed = re.compile(rf"^ *{' '.join(self.words)} ([^&|]* )?-- ")
        return not self.subcommands and any(
            typed.match(line) for block in self.blocks for line in block.lines)

    def walk(self) -> Iterator["Command"]:
        yield self
        for subcommand in self.subcommands:
            yield from subcommand.walk()


def blocks_of(text: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n{2,}", text.strip("\n")):
        first, *rest = paragraph.splitlines()
        if rest and first.endswith(":"):
            yield Block(first[:-1], rest)
        else:
            yield Block("", [first, *rest])


def read_command(program: str, words: list[str]) -> Command:
    """`words` are the program's name, and then the subcommands that lead to this one."""
    text = subprocess.run([program, *words[1:], "--help"], check=True, encoding="utf-8",
                          stdout=subprocess.PIPE).stdout
    usage = re.search(r"^[Uu]sage: (.*)$", text, re.MULTILINE)
    blocks = list(blocks_of(text.replace(usage[0], "") if usage else text))
    names = [entry.term for block in blocks if block.heading == "Subcommands"
             for entry in block.entries()]
    return Command(words, usage[1] if usage else " ".join(words), blocks,
                   [read_command(program, [*words, name]) for name in names])
