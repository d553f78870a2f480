"""Reads a hand-in's code as text, to find what to start. Nothing is run or scored for that."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from .job import Program

_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from +([\w.]+) +)?import +(\([\w\s,]*|[\w., ]*)", re.MULTILINE)
_STARTS_ANOTHER = re.compile(r"%run|!python|exec\(|run_path|subprocess|system\(|\bsource\(")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,200}")
_SAVED = re.compile(
    r"""(?<=['"/\\])[\w -]{1,80}\.(?:csv|txt|json|np[yz]|pkl|pickle|joblib|pth?|keras|rds)(?=['"])"""
)
_WRITES = re.compile(
    r"savetxt|to_csv|to_excel|write_(csv|text|bytes)|\.savez?\(|\.tofile\(|\.dump\(|"
    r"write\.(csv|table)|\bfwrite\(|writeLines\(|saveRDS\(|"
    r"""open\(.{0,200}['"][wax][bt+]?['"]"""
)
_FUNCTION = re.compile(r"^(?:def |(?=\w+ ?(?:<-|=) ?function))(\w+)(.*(?:\n(?![^\s)]).*)*)", re.MULTILINE)
_CALL = re.compile(r"(?<![\w.])(\w+)\(")
_GREETING = "print_hi('PyCharm')"
"""PyCharm starts every project with a main.py that says this."""
_DISCARDED = re.compile(r"(?<![a-z])(old|backup|bak|copy|draft)(?![a-z])")
_TELLING_NAME = re.compile(r"main|solution|submi|predict|final|infer")


class Outline:
    """What a program's text says about it."""

    def __init__(self, program: Program) -> None:
        self.program, self.path = program, PurePosixPath(program.path)
        lines = [line for _, source in program.cells for line in source.splitlines() if line.strip()]
        lines = [line for line in lines if not line.lstrip().startswith("#")]
        self.text = "\n".join(lines)
        self.writes = bool(_WRITES.search(self.text))
        self.saved = set(_SAVED.findall(self.text))
        self.starts = {
            name for line in lines if _STARTS_ANOTHER.search(line) for name in _FILE_NAME.findall(line)
        }
        self.imports: set[str] = set()
        for package, names in _IMPORT.findall(self.text):
            for name in filter(None, (part.strip("( \n\t").partition(" ")[0] for part in names.split(","))):
                parts = f"{package}.{name}".strip(".").split(".")[:5]
                self.imports.update(".".join(parts[: end + 1]) for end in range(len(parts)))
        self.modules = {name.rpartition(".")[2] for name in self.imports}

    def uses(self, other: "Outline") -> bool:
        imported = other.path.suffix == ".py" and other.path.stem in self.modules
        return other is not self and (imported or other.path.name in self.starts)


def choose_steps(
    outlines: Sequence[Outline],
    starter: str | None,
    output: str | None,
    present: set[str],
    named: Outline | None = None,
) -> tuple[list[Outline], list[Outline]]:
    """What to run, the entry point last, and the programs that were passed over for it.

    `starter` is the baseline's text, `output` the name of the handed-in predictions, and `present`
    the names of the files that are there from the start. `named` is the team's own choice.
    """
    used = {outline: set(filter(outline.uses, outlines)) for outline in outlines}
    helpers = {other for other in set().union(*used.values()) if "__main__" not in other.text}

    naming_output = {outline for outline in outlines if output and output in outline.text}

    def reach(outline: Outline) -> set[Outline]:
        found, unread = {outline}, [outline]
        while unread:
            unread += (new := used[unread.pop()] - found)
            found |= new
        return found

    def preference(outline: Outline) -> tuple[Any, ...]:
        stem, reached = outline.path.stem.lower(), reach(outline)
        return (
            outline.text != starter,
            stem == "main" and outline not in helpers and _GREETING not in outline.text,
            any(each.writes for each in reached),
            outline not in helpers,
            bool(reached & naming_output),
            bool(_TELLING_NAME.search(stem)) or stem == "run",
            stem != "baseline",
            outline.writes,
            -len(outline.path.parts),
            not _DISCARDED.search(stem),
            [int(number) for number in re.findall(r"[0-9]{1,9}", stem)],
            outline.path.suffix == ".py",
        )

    entry_point = named or max(sorted(outlines, key=lambda outline: outline.path), key=preference)
    parts = reach(entry_point) | helpers
    others = [each for each in outlines if each not in parts and each.text != starter]
    # As in train.py and predict.py: one saves a file that the other only reads, and that was not handed in.
    absent = sorted(entry_point.saved - present - {output})[:50]
    wanted = [name for name in absent if not _saves(entry_point, name)]
    makers = {name: [other for other in others if _saves(other, name)] for name in wanted}
    before = list(dict.fromkeys(found[0] for found in makers.values() if len(found) == 1))
    return [*before, entry_point], [other for other in others if other.writes and other not in before]


def may_write_later(steps: Sequence[Program], place: str | None, line: int, output: str) -> bool:
    """Whether the code that an error at this place and line has cut off might have written `output`."""
    cells = [(step.place_of(number), source) for step in steps for number, source in step.cells]
    position = next((position for position, cell in enumerate(cells) if cell[0] == place), 0)
    sources = [source for _, source in cells]
    lines = "\n".join(sources[position:]).split("\n")[max(line, 1) - 1 :]

    def writes(line: str) -> bool:
        names = _SAVED.findall(line)
        is_code = not line.lstrip().startswith("#")
        return is_code and bool(_WRITES.search(line)) and (output in names or not names)

    functions = _FUNCTION.findall("\n".join(sources))
    writers = {name for name, body in functions if any(map(writes, body.split("\n")))}
    # The call that failed may well have saved the predictions first, as a `main()` does.
    return any(map(writes, lines)) or not writers.isdisjoint(_CALL.findall("\n".join(lines[1:])))


def _saves(outline: Outline, name: str) -> bool:
    read = re.compile(rf"(load|read)\w*\([^,)]{{0,200}}{re.escape(name)}")
    lines = (line for line in outline.text.splitlines() if name in line)
    return name in outline.saved and any(_WRITES.search(line) and not read.search(line) for line in lines)
