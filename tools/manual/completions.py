# SPDX-License-Identifier: Apache-2.0
"""Writes a command's completions for bash, zsh and fish."""

import re
from shlex import quote

from command_help import Command, Option

NOTICE = "# Generated from --help."


def takes_a_path(option: Option) -> bool:
    return bool(re.search("file|dir|folder|path|archive|blob", option.value, re.IGNORECASE))


def function_of(command: Command) -> str:
    return "_" + "_".join(command.words).replace("-", "_")


def bash_function(command: Command) -> list[str]:
    """Its argument is the index of the first word after the command's own."""
    lines = [f"{function_of(command)}() {{", "  local i",
             "  for ((i = $1; i < COMP_CWORD; i++)); do", "    case ${COMP_WORDS[i]} in"]
    lines += [f"      {sub.words[-1]}) {function_of(sub)} $((i + 1)); return ;;"
              for sub in command.subcommands]
    if command.runs_a_command():
        lines.append("      --) _command_offset $((i + 1)); return ;;")
    lines += ["    esac", "  done", "  case $prev in"]
    for option in command.options():
        if option.choices():
            lines.append(f"    {option.name}) COMPREPLY=($(compgen -W "
                         f'{quote(" ".join(option.choices()))} -- "$cur")); return ;;')
        elif option.value:
            lines.append(f"    {option.name}) {'_filedir; ' * takes_a_path(option)}return ;;")
    options = " ".join(option.name for option in command.options())
    names = " ".join(sub.words[-1] for sub in command.subcommands)
    others = f'COMPREPLY=($(compgen -W {quote(names)} -- "$cur"))' if names else "_filedir"
    return lines + ["  esac", "  case $cur in",
                    f'    -*) COMPREPLY=($(compgen -W {quote(options)} -- "$cur")) ;;',
                    f"    *) {others} ;;", "  esac", "}"]


def for_bash(program: Command) -> str:
    """Needs bash-completion, which loads it."""
    entry = f"{function_of(program)}_complete"
    return "\n".join([
        NOTICE, *(line for command in program.walk() for line in bash_function(command)),
        f"{entry}() {{", "  local cur prev words cword split", "  _init_completion -s || return",
        f"  {function_of(program)} 1", "}", f"complete -F {entry} {program.words[0]}", ""])


def zsh_function(command: Command) -> list[str]:
    specs = []
    for option in command.options():
        meaning = re.sub(r"([][:\\])", r"\\\1", option.meaning)
        action = "_files" if takes_a_path(option) else f"({' '.join(option.choices())})"
        value = ":" + option.value.replace(":", r"\:") + ":" + action if option.value else ""
        specs.append(f"*{option.name}[{meaning}]{value}")
    lines = [f"{function_of(command)}() {{"]
    if command.runs_a_command():
        lines += ["  local end=${words[(i)--]}", "  if ((end < CURRENT)); then",
                  "    shift end words; ((CURRENT -= end)); _normal; return", "  fi"]
    if not command.subcommands:
        return lines + [f"  _arguments {' '.join(map(quote, specs))} '*:file:_files'", "}"]
    names = " ".join(quote(f"{sub.words[-1]}:{sub.summary()}") for sub in command.subcommands)
    return lines + [
        "  local context state state_descr line", "  local -A opt_args",
        f"  local -a names=({names})",
        f"  _arguments {' '.join(map(quote, specs))} '1: :->name' '*:: :->rest' && return",
        "  case $state:$words[1] in", "    name:*) _describe subcommand names ;;",
        *(f"    rest:{sub.words[-1]}) {function_of(sub)} ;;" for sub in command.subcommands),
        "  esac", "}"]


def for_zsh(program: Command) -> str:
    return "\n".join([f"#compdef {program.words[0]}", NOTICE,
                      *(line for command in program.walk() for line in zsh_function(command)),
                      f'{function_of(program)} "$@"', ""])


def fish_lines(command: Command) -> list[str]:
    conditions = [f"__fish_seen_subcommand_from {word}" for word in command.words[1:]]
    if command.subcommands:
        names = " ".join(sub.words[-1] for sub in command.subcommands)
        conditions.append(f"not __fish_seen_subcommand_from {names}")
    conditions.append("not contains -- -- (commandline -opc)")
    start = f"complete -c {command.words[0]} -n {quote('; and '.join(conditions))}"
    lines = [f"{start} -f -a {sub.words[-1]} -d {quote(sub.summary())}"
             for sub in command.subcommands]
    for option in command.options():
        kind = "-l" if option.name.startswith("--") else "-s" if len(option.name) == 2 else "-o"
        value = "-r" if takes_a_path(option) else f"-x -a {quote(' '.join(option.choices()))}"
        lines.append(f"{start} {kind} {option.name.lstrip('-')} {value if option.value else ''} "
                     f"-d {quote(option.meaning)}")
    return lines


def for_fish(program: Command) -> str:
    return "\n".join([NOTICE, *(line for each in program.walk() for line in fish_lines(each)), ""])
