"""Code that imports what makes the challenges' data and quizzes."""

import re
from collections.abc import Iterator, Sequence

from ..handins.work import Work
from ..model.exhibits import Table
from ..model.metric import Metric
from ..model.results import Flag
from .statements import Sources, legible

KIND = "generator-import"
SHOWN_STATEMENTS = 5
# The second name is that of a copy of the source, and the registry loads any challenge by its name.
_GENERATOR = re.compile(r"(grader\.(challenges|registry)|challenges\.(challenge\d+|bank))(\.|$)")
_IMPORT = re.compile(r"(?:^|[;:])\s*(?:from\s+([\w.]+)\s+)?import\b([^;]*)")
_IMPORT_BY_NAME = re.compile(r"""(?:import_module|__import__)\(\s*["']([\w.]+)""")


def generator_import(works: Sequence[Work], sources: Sources, metric: Metric) -> dict[str, Flag]:
    def is_generator(name: str) -> bool:
        # A challenge may bring a metric of its own, and teams may well want to try it out.
        is_metric = name.endswith(f".{metric.name}") or f"{name}.".startswith(f"{metric.score.__module__}.")
        return bool(_GENERATOR.match(name)) and not is_metric

    flags = {}
    for work in works:
        found = {
            text: name
            for code, text in sources.of(work.code).imports
            for name in _imported(code, text)
            if is_generator(name) and (code, text) not in sources.starter.imports
        }
        if found:
            message = (
                f"Its code imports {next(iter(found.values()))}, which is part of what makes the challenges' "
                "data and quizzes. That gives no hidden label, but it shows how the data is made."
            )
            rows = [[legible(text)] for text in list(found)[:SHOWN_STATEMENTS]]
            flags[work.key] = Flag(KIND, message, (Table("The imports", ["Statement"], rows),))
    return flags


def _imported(code: str, text: str) -> Iterator[str]:
    """Yield the full names that a statement imports. `code` is its `text` without strings and comments."""
    for package, names in _IMPORT.findall(code.replace("\\", " ")):
        for name in re.findall(r"(?:^|,)[\s(]*([\w.*]+)", names):
            yield f"{package}.{name}" if package else name
    if re.search(r"import_module|__import__", code):
        yield from _IMPORT_BY_NAME.findall(text)
