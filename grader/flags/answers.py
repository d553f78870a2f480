"""The part of a team's code that answers the exercises."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from .statements import Program, shape_of

Statement = tuple[str, str]
"""Without comments and strings, and as written."""

HEADER = re.compile(r"(?:def|class)\s+(\w+)")
SHORT_TOKENS = 60
"""Below this, honest answers to one exercise are bound to look alike."""


def answers_in(program: Program, exercises: Collection[str]) -> dict[str, list[Statement]]:
    """Return, by exercise, the statements of its function or class and of the team's helpers that it uses."""
    definitions = _definitions(program, exercises)
    answers = {}
    for exercise in filter(definitions.__contains__, exercises):
        used, unused = [exercise], definitions.keys() - {exercise}
        for name in used:
            helpers = unused.intersection(re.findall(r"\w+", " ".join(code for code, _ in definitions[name])))
            used += sorted(helpers)
            unused -= helpers
        answers[exercise] = [statement for name in used for statement in definitions[name]]
    return answers


def bound_to_be_alike(program: Program, exercises: Collection[str]) -> set[str]:
    """Return the shapes of the short answers, and of all answers' `def` and `class` lines."""
    alike = set()
    for answer in answers_in(program, exercises).values():
        body = {shape_of(code) for code, _ in answer if not HEADER.match(code)}
        alike |= {shape_of(code) for code, _ in answer} - (body if tokens(body) >= SHORT_TOKENS else set())
    return alike


def tokens(shapes: Iterable[str]) -> int:
    return sum(shape.count(" ") + 1 for shape in shapes)


def _definitions(program: Program, exercises: Collection[str]) -> dict[str, list[Statement]]:
    """Return the statements of each outermost function and class, and of an assignment to an exercise."""
    definitions, name = defaultdict(list), None
    for code, text in program.sequence:
        if not text[0].isspace():
            header, assigned = HEADER.match(code), code.partition("=")[0].strip()
            name = header[1] if header else assigned if assigned in exercises else None
        if name:
            definitions[name].append((code, text))
    return dict(definitions)
