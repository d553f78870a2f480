"""Grades into one column of the gradebook."""

import re
from pathlib import Path

from grader import Course, Export, GraderError, Results, fold

from ..common.matching import match, share, warn
from ..common.sheet import Sheet, filled_name, given_file, read_maximum
from .gradebook import read_gradebook

_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)


def export_gradebook(
    course: Course, results: Results, path: Path | None, column: str | None = None
) -> Export:
    gradebook = read_gradebook(given_file(path, "the gradebook that you exported from Canvas"))
    sheet = gradebook.sheet
    target = _choose_column(sheet, results, column)
    heading = sheet.headings[target]
    maximum = read_maximum(sheet.cell(gradebook.maxima, target)) if gradebook.maxima else None
    if not maximum:
        raise GraderError(
            f"{sheet.file.path} has no number under '{heading}' in a row 'Points Possible'. "
            "Give the assignment its points in Canvas, and export the gradebook again."
        )
    points, mark = maximum
    matches = match(gradebook.students, results)
    values, exempt, replaced = {}, [], []
    for row, team in matches.teams.items():
        old, student = sheet.cell(row, target), gradebook.students[row].label
        if fold(old) in ("ex", "n/a"):
            exempt.append(f"{student} ({old})")
            continue
        values[row] = f"{share(team, results) * points:.2f}".replace(".", mark or ".")
        if old not in ("", values[row]):
            replaced.append(student)
    problems = [
        *matches.problems,
        *warn("Excused or not assigned in Canvas, and left as they were", exempt),
        *warn("An earlier grade in the sheet was replaced for", replaced),
    ]
    summary = (
        f"Filled in {len(values)} of {len(gradebook.students)} rows under '{heading}', out of {points:g}. "
        "In Canvas's Grades, choose 'Import'."
    )
    return Export({filled_name(sheet.file): sheet.filled(target, values)}, problems, summary)


def _choose_column(sheet: Sheet, results: Results, wanted: str | None) -> int:
    assignments = {
        i: found for i, text in enumerate(sheet.headings) if (found := _ASSIGNMENT.fullmatch(text))
    }
    if not assignments:
        raise GraderError(
            f"{sheet.file.path} has no assignment, whose heading would read like 'Challenge 3 (8123)'. "
            "Publish the assignment in Canvas, and export the gradebook again."
        )
    if wanted:
        fitting = [i for i, found in assignments.items() if fold(wanted) in map(fold, found.group(0, 1, 2))]
    else:
        fitting = [
            i
            for i, found in assignments.items()
            if any(_mentions(found[1], name) for name in (results.challenge, results.title))
        ]
        # The only assignment is the one, unless its number shows that it is another.
        if not fitting and len(assignments) == 1:
            numbers = set(re.findall(r"\d+", results.challenge))
            fitting = [i for i, found in assignments.items() if numbers >= set(re.findall(r"\d+", found[1]))]
    if len(fitting) == 1:
        return fitting[0]
    options = [assignments[i] for i in fitting or assignments]
    raise GraderError(
        f"{'Several columns' if fitting else 'None of the columns'} of {sheet.file.path} "
        f"{'fit' if fitting else 'fits'} '{wanted or results.challenge}': "
        f"{', '.join(found[0] for found in options)}. Choose one, as in --column {options[0][2]}."
    )


def _mentions(title: str, name: str) -> bool:
    """True for challenge1 in "ML Challenge 01: Machine", but not in "Challenge 10"."""
    return bool(_words(name).strip()) and _words(name) in _words(title)


def _words(text: str) -> str:
    words = re.findall(r"\d+|[^\W\d_]+", fold(text))
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "
