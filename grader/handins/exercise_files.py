"""The exercises as a part of a hand-in: which are filled in, and in which files."""

import re
from collections.abc import Mapping, Sequence

from ..model.handout import STUBS, Handout
from ..util.files import File
from .definitions import cells_of, defining, sources_of
from .parts import Part

_PREDICTS = re.compile(r"predictions\.(csv|txt|npy)|\.to_csv\(|\.savetxt\(")

Filled = Mapping[str, bool]
"""The exercises that are filled in, each with whether it is valid Python."""


def read_exercises(files: Sequence[File], handout: Handout) -> Part[Filled]:
    """Return what is filled in. The file of exercises belongs to this part also while it is empty."""
    sources, filled = sources_of(files) if handout.manifest.exercises else [], {}
    taken = [source.file for source in sources if _is_named_for_exercises(source.file)]
    for name in (exercise.name for exercise in handout.manifest.exercises):
        if (source := next(defining(sources, name), None)) and (statement := source.definition(name)):
            filled[name] = statement.node is not None
            taken.append(source.file)
    return Part(filled or None, tuple(dict.fromkeys(taken)))


def only_has_exercises(file: File) -> bool:
    """Tell whether it is the file of exercises, and no program that makes predictions besides."""
    return _is_named_for_exercises(file) and not any(_PREDICTS.search(code) for _, code in cells_of(file))


def _is_named_for_exercises(file: File) -> bool:
    """Also as "exercises (1).py" or "exercises.ipynb"."""
    return file.name.lower().startswith(STUBS.removesuffix(".py"))
