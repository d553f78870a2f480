"""Reads a script, a notebook or an R Markdown file as a program: its cells, and the way to run them."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ..util.files import File
from ..util.problems import Refusal
from ..util.text import decode
from .job import Program
from .launchers import NOTEBOOK, SCRIPT, Launcher, R

SKIP, MAY_FAIL = "skip-execution", "raises-exception"
_Cell = tuple[int, str, Collection[str]]
"""Its number, its source and its tags."""
_OTHER_LANGUAGES = {"julia", "matlab", "octave", "scala", "java", "javascript", "c++", "rust"}
_MAGIC = re.compile(r"^[ \t]*(\w+ ?= ?)?(![\w./]|%%?[a-z]{2})|\bget_ipython\(\)", re.MULTILINE)
_OPENS_CHUNK = re.compile(r"[ \t]*```+ ?\{(\w+)(.*)")
_CHUNK_TAGS = {
    SKIP: re.compile(r"\beval ?[=:] ?(F|FALSE|false)\b"),
    MAY_FAIL: re.compile(r"\berror ?[=:] ?(T|TRUE|true)\b"),
}


def read_program(file: File) -> Program:
    """Raises `Refusal` for a file that is not what its name says, or is in a language that is not run."""
    return _READERS[file.suffix](file.path, re.sub(r"\r\n?", "\n", decode(file.read())))


def _python_script(path: str, text: str) -> Program:
    return Program(path, ((0, text),), NOTEBOOK if _MAGIC.search(text) else SCRIPT)


def _r_script(path: str, text: str) -> Program:
    return Program(path, ((0, text),), R)


def _notebook(path: str, text: str) -> Program:
    try:
        notebook = json.loads(text)
        cells = [
            (number, "".join(cell["source"]), list(_field(cell, "metadata", "tags") or ()))
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Refusal("The file is not a notebook.", "Save it again from Jupyter.", path) from None
    places = ("kernelspec", "language"), ("language_info", "name"), ("kernelspec", "name")
    language = str(next(filter(None, (_field(notebook, "metadata", *keys) for keys in places)), "")).lower()
    if language in _OTHER_LANGUAGES:
        raise Refusal(f"The notebook is in {language.title()}, and only Python and R are run.", None, path)
    return _program(path, cells, R if language in ("r", "ir") else NOTEBOOK)


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _markdown(path: str, text: str) -> Program:
    """Read the chunks in R, or else those in Python. Chunks are counted as cells."""
    chunks: list[tuple[str, str, list[str]]] = []
    is_inside = False
    for line in text.split("\n"):
        if opening := _OPENS_CHUNK.match(line):
            chunks.append((opening[1].lower(), opening[2], []))
        if line.lstrip().startswith("```"):
            is_inside = bool(opening)
        elif is_inside:
            chunks[-1][2].append(line)
    for wanted, launcher in ("r", R), ("python", NOTEBOOK):
        if cells := [
            (number, "\n".join(lines), _chunk_tags(header, lines))
            for number, (language, header, lines) in enumerate(chunks, 1)
            if language == wanted
        ]:
            return _program(path, cells, launcher)
    raise Refusal("The file has no chunk of R or Python code.", None, path)


def _chunk_tags(header: str, lines: list[str]) -> list[str]:
    options = " ".join([header, *(line for line in lines if line.startswith("#|"))])
    return [tag for tag, pattern in _CHUNK_TAGS.items() if pattern.search(options)]


def _program(path: str, cells: Iterable[_Cell], launcher: Launcher) -> Program:
    run = [cell for cell in cells if SKIP not in cell[2]]
    tolerated = tuple(number for number, _, tags in run if MAY_FAIL in tags)
    return Program(path, tuple((number, source) for number, source, _ in run), launcher, tolerated)


_READERS: dict[str, Callable[[str, str], Program]] = {
    ".py": _python_script,
    ".ipynb": _notebook,
    ".r": _r_script,
    ".rmd": _markdown,
    ".qmd": _markdown,
}
