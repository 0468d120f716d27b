# SPDX-License-Identifier: Apache-2.0
"""Sets a command's help as a manual page, in man(7)'s macros."""

from collections.abc import Iterator

from command_help import Block, Command


def section_of(command: Command) -> str:
    """A real SDK has tools of the same names as ours, and may have pages for them."""
    return "1" if command.words[0] == "softdpu" else "1softdpu"


def title_of(command: Command) -> str:
    return "-".join(command.words)


def escaped(text: str) -> str:
    """So that what a reader copies from the page is what a shell takes."""
    for plain, roff in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"),
                        ("~", r"\(ti"), ("^", r"\(ha")):
        text = text.replace(plain, roff)
    return r"\&" + text if text.startswith(".") else text


def body_of(block: Block) -> Iterator[str]:
    if entries := block.entries():
        for entry in entries:
            yield from (".TP", rf"\fB{escaped(entry.term)}\fR", escaped(entry.meaning) or r"\&")
    elif block.lines[0].startswith(" "):
        yield from (".PP", ".EX", *(escaped(line[2:]) for line in block.lines), ".EE")
    else:
        yield from (".PP", *map(escaped, block.lines))


def sections_of(command: Command) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {name: [] for name in ("DESCRIPTION", "OPTIONS")}
    for block in command.blocks:
        entries = block.entries()
        if block.heading.startswith("Example"):
            name = "EXAMPLES"
        elif block.heading == "Subcommands":
            name = "COMMANDS"
        elif block.heading == "Positionals" or (entries and entries[0].term.startswith("-")):
            name = "OPTIONS"
        else:
            name = "ENVIRONMENT" if entries else "DESCRIPTION"
        lines = sections.setdefault(name, [])
        if " " in block.heading:  # a single word says no more than the section's name
            lines += [".PP", escaped(block.heading) + ":"]
        lines += body_of(block)
    return sections


def man_page(command: Command, version: str) -> str:
    title = escaped(title_of(command))
    lines = [f'.TH {title_of(command).upper()} {section_of(command)} "" "softdpu {version}" '
             '"softdpu manual"', ".nr HY 0", ".nh", ".ad l",
             ".SH NAME", rf"{title} \- {escaped(command.summary())}",
             ".SH SYNOPSIS", escaped(command.usage)]
    for name, body in sections_of(command).items():
        if body:
            lines += [f".SH {name}", *body]
    related = {"softdpu", "-".join(command.words[:-1]), *map(title_of, command.subcommands)}
    lines += [".SH SEE ALSO",
              *(f".BR {escaped(name)} (1)," for name in sorted(related - {"", title_of(command)})),
              "softdpu's manual, in /usr/share/doc/softdpu/docs or an install's share/softdpu/docs"]
    return "\n".join(lines) + "\n"
