"""The parts of one hand-in. `validate`, the server and the grader all read it here."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from ..files import File
from ..handout import MANIFEST, Handout
from ..intake.listing import is_archive
from ..people import TeamDetails
from ..problems import Problem, Refusal, errors
from ..quiz import Answers, read_answers
from .predictions import SUFFIXES, read_predictions
from .team import read_team
from .text import clean, decode

T = TypeVar("T")
CODE = (".py", ".ipynb")
OTHER_CODE = (".r", ".rmd", ".qmd", ".jl", ".m", ".mlx", ".java", ".c", ".cpp", ".rs", ".js", ".go", ".scala")
PROSE = (".md", ".txt", ".pdf", ".docx", ".odt", ".rtf", ".tex")
NEVER_PREDICTIONS = re.compile(r"(answers|method|requirements|readme|license|team\.toml).*\.txt|team\.txt")
SOUNDS_LIKE_PREDICTIONS = re.compile(r"pred|submi|result|solution|vorhersage|abgabe")
MAX_METHOD = 20_000
MAX_RIVALS = 5
SAMPLE = "sample_predictions.csv"


@dataclass(frozen=True)
class Part(Generic[T]):
    """With files and no value, the part is there and cannot be read."""

    value: T | None = None
    files: tuple[File, ...] = ()
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Reading:
    predictions: Part[np.ndarray] = field(default_factory=Part)
    team: Part[TeamDetails] = field(default_factory=Part)
    code: Part[bool] = field(default_factory=Part)
    method: Part[str] = field(default_factory=Part)
    quiz: Part[Answers] = field(default_factory=Part)
    files: tuple[File, ...] = ()
    passed_over: tuple[File, ...] = ()
    """Unchanged copies of the handout's files, and an archive's earlier versions of the work."""
    release: str | None = None
    """Of a manifest that came along."""

    def roles(self) -> dict[File, str]:
        parts = {name: getattr(self, name) for name in ("code", "method", "quiz", "team", "predictions")}
        taken = {file: name for name, part in parts.items() for file in part.files}
        return dict.fromkeys(self.files, "other") | dict.fromkeys(self.passed_over, "passed over") | taken


def read_hand_in(files: Sequence[File], handout: Handout, problems: Sequence[Problem] = ()) -> Reading:
    """`files` come from a store. An error among `problems` means that they could not be unpacked."""
    if errors(problems):
        return Reading(Part(problems=tuple(problems)), files=tuple(files))
    released = handout.manifest.files
    copies = [f for f in files if f.checksum == released.get(f.name, "") or f.name in (MANIFEST, "quiz.html")]
    outdated = _outdated(_without(files, copies), handout)
    own = _without(files, [*copies, *outdated])
    quiz = _quiz(own, handout)
    team = _team(own)
    predictions = _predictions(_without(own, quiz.files), handout)
    code = [file for file in own if file.suffix in CODE + OTHER_CODE]
    code = code or [file for file in copies if file.suffix in CODE]
    return Reading(
        Part(
            predictions.value,
            predictions.files,
            (*problems, *_told_outdated(outdated), *predictions.problems),
        ),
        team,
        Part(True, tuple(code)) if code else Part(),
        _method(_without(own, [*quiz.files, *team.files, *predictions.files])),
        quiz,
        tuple(files),
        (*copies, *outdated),
        _release_of(copies, handout),
    )


def may_be_predictions(file: File, handout: Handout) -> bool:
    """By its name alone. The training table can have as many rows as the test table, so it never is."""
    layout, name = handout.manifest.layout, file.name.lower()
    unusable = layout.train, layout.labels, layout.test if layout.test.endswith(".npy") else None
    return file.suffix in SUFFIXES and not NEVER_PREDICTIONS.fullmatch(name) and file.name not in unusable


def _without(files: Iterable[File], others: Iterable[File]) -> list[File]:
    excluded = set(others)
    return [file for file in files if file not in excluded]


def _outermost(files: Sequence[File]) -> list[File]:
    depth = min((file.path.count("/") for file in files), default=0)
    return [file for file in files if file.path.count("/") == depth]


def _listed(files: Sequence[File]) -> str:
    return ", ".join(file.path for file in files[:6]) + (
        f" and {len(files) - 6} more" if len(files) > 6 else ""
    )


def _outdated(files: Sequence[File], handout: Handout) -> list[File]:
    """A working folder collects zips of itself. What lies beside such a zip is the newer."""
    packed = [file for file in files if any(map(is_archive, file.path.split("/")[:-1]))]
    loose = _without(files, packed)
    names = {file.name for file in loose}
    twice = {file for file in packed if file.name in names}
    tables = {f for f in packed if may_be_predictions(f, handout) and (f in twice or _sounds_right(f))}
    if not (twice and tables) or _predictions(loose, handout).value is None:
        return []
    return [file for file in packed if file in twice or file in tables]


def _told_outdated(files: Sequence[File]) -> list[Problem]:
    message = f"Passed over in favour of the files beside the archive: {_listed(files)}."
    return [Problem("note", message)] if files else []


def _predictions(files: Sequence[File], handout: Handout) -> Part[np.ndarray]:
    tables = [file for file in files if may_be_predictions(file, handout)]
    usual = _outermost([file for file in tables if file.name.lower().split(".")[:-1] == ["predictions"]])
    usual = [file for file in usual if file.name.lower() == "predictions.csv"] or usual
    for_testing = [file for file in tables if _sounds_right(file) or "train" not in file.name.lower()]
    fitting: dict[bytes, Part[np.ndarray]] = {}
    refused: dict[File, Problem] = {}
    for file in usual or for_testing or tables:
        try:
            values, notes = read_predictions(file, handout.schema)
        except Refusal as refusal:
            refused[file] = refusal.problem
            continue
        if file.name != SAMPLE or (values != values[0]).any():
            fitting.setdefault(values.tobytes(), Part(values, (file,), tuple(notes)))
    fits = [part.files[0] for part in fitting.values()]
    if len(fits) > 1:
        message = f"Several files could each be the predictions: {_listed(fits)}."
        return Part(
            None, tuple(fits), (Problem("error", message, "Name the one that counts predictions.csv."),)
        )
    meant = [file for file in refused if _sounds_right(file)]
    # A stray table that happens to fit must not stand in for the broken file that was meant.
    if fits and (_sounds_right(fits[0]) or not meant):
        (part,) = fitting.values()
        if len(tables) == 1:
            return part
        others = _without(tables, part.files)
        message = f"This file was taken for the predictions, and not {_listed(others)}."
        note = Problem("note", message, None, fits[0].path)
        # The published solution writes predictions.csv, and a team's own model may write another file.
        if usual and (rivals := _rivals(_without(for_testing, usual), part, handout)):
            hint = f"If you mean {_listed(rivals)}, save that as predictions.csv."
            note = Problem("warning", message, hint, fits[0].path)
        return Part(part.value, part.files, (note, *part.problems))
    likely = meant or [file for file in refused if file.suffix != ".txt"] or list(refused)
    if likely:
        return Part(None, tuple(likely[:3]), tuple(refused[file] for file in likely[:3]))
    return Part(problems=(_no_predictions(files),))


def _rivals(tables: Sequence[File], taken: Part[np.ndarray], handout: Handout) -> list[File]:
    """Of the first few tables that lie as high up, those with other predictions."""
    depth = taken.files[0].path.count("/")
    beside = [file for file in tables if file.path.count("/") <= depth and file.name != SAMPLE]
    read = {file: _predictions([file], handout).value for file in beside[:MAX_RIVALS]}
    return [file for file, values in read.items() if values is not None and (values != taken.value).any()]


def _sounds_right(file: File) -> bool:
    return bool(SOUNDS_LIKE_PREDICTIONS.search(file.name.lower()))


def _no_predictions(files: Sequence[File]) -> Problem:
    for file in files:
        if file.suffix in (".rar", ".7z"):
            return Problem("error", f"A {file.suffix} archive cannot be opened.", "Hand in a zip.", file.path)
    found = f" There is only {_listed(files)}." if files else ""
    return Problem(
        "error", f"No predictions were found.{found}", "Save them as predictions.csv, one per test row."
    )


def _the_one(files: Sequence[File], usual: str, read: Callable[[File], Part[Any]]) -> Part[Any]:
    """The file of the usual name, or else the only one."""
    files = _outermost([file for file in files if file.name.lower() == usual] or files)
    if len({file.checksum for file in files}) > 1:
        problem = Problem("warning", f"Each of {_listed(files)} could be your {usual}.", "Hand in only one.")
        return Part(None, tuple(files), (problem,))
    try:
        return read(files[0]) if files else Part()
    except Refusal as refusal:
        fault = refusal.problem
        return Part(None, (files[0],), (Problem("warning", fault.message, fault.hint, fault.location),))


def _team(files: Sequence[File]) -> Part[TeamDetails]:
    def read(file: File) -> Part[TeamDetails]:
        details, problems = read_team(file)
        return Part(details if details.name or details.members else None, (file,), tuple(problems))

    tools = (
        "pyproject.toml",
        "project.toml",
        "manifest.toml",
        "cargo.toml",
        "pixi.toml",
        "ruff.toml",
        "config.toml",
    )
    named = [file for file in files if file.name.lower() in ("team.toml.txt", "team.txt")]
    return _the_one(
        named + [f for f in files if f.suffix == ".toml" and f.name.lower() not in tools], "team.toml", read
    )


def _quiz(files: Sequence[File], handout: Handout) -> Part[Answers]:
    def is_answers(file: File) -> bool:
        if file.suffix not in (".txt", ".md", ""):
            return False
        if file.name.lower().startswith("answers"):
            return True
        return file.size < 50_000 and bool(re.search(r"(?im)^[^\S\n]*sheet\s*[:=]\s*\d", _text(file)))

    def read(file: File) -> Part[Answers]:
        answers = read_answers(file, handout.quiz)
        return Part(answers, (file,), tuple(answers.problems))

    return (
        _the_one([file for file in files if is_answers(file)], "answers.txt", read)
        if handout.quiz
        else Part()
    )


def _method(files: Sequence[File]) -> Part[str]:
    prose = [
        file
        for file in files
        if file.suffix in PROSE and not file.name.lower().startswith(("requirements", "answers"))
    ]
    named = [file for file in prose if file.name.lower().startswith("method")]
    for file in sorted(named or prose, key=lambda file: (file.path.count("/"), PROSE.index(file.suffix))):
        if file.suffix not in (".md", ".txt"):
            return Part(f"See {file.path}.", (file,))
        if text := _text(file).strip():
            return Part(shortened(text), (file,))
    return Part()


def shortened(text: str) -> str:
    return text if len(text) <= MAX_METHOD else text[:MAX_METHOD] + " […]"


def _text(file: File) -> str:
    try:
        with file.open() as stream:
            return decode(stream.read(400_000))
    except Refusal:
        return ""


def _release_of(copies: Sequence[File], handout: Handout) -> str | None:
    """Only where the test data differs: predictions for it are in another order, or for other rows."""
    test = handout.manifest.layout.test
    manifests = [file for file in copies if file.name == MANIFEST]
    room = 2 * (handout.folder / MANIFEST).stat().st_size + 1_000_000 if manifests else 0
    for file in manifests:
        try:
            theirs = json.loads(file.read()) if file.size <= room else None
            if theirs and theirs["files"].get(test) != handout.manifest.files[test]:
                return clean(f"{theirs['challenge']:.60} ({theirs['release']:.20})")
        except (Refusal, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            continue
    return None
