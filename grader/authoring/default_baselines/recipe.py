"""A baseline as a list of calls, which the grader runs and the starter notebook shows."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

TABLES = ("X_train", "X_test")


class Step:
    """The line `results = function(*arguments, **settings)`. Results and arguments are variables' names."""

    def __init__(self, results: str, function: Callable[..., Any], *arguments: str, **settings: Any) -> None:
        self.results, self.function, self.arguments, self.settings = results, function, arguments, settings

    def named(self, results: str) -> "Step":
        return Step(results, self.function, *self.arguments, **self.settings)

    def run(self, variables: dict[str, Any]) -> None:
        value = self.function(*(variables[name] for name in self.arguments), **self.settings)
        names = self.results.split(", ")
        variables.update(zip(names, value if len(names) > 1 else [value], strict=True))


@dataclass(frozen=True)
class Recipe:
    """Steps from `X_train`, `y_train` and `X_test` to `predictions`."""

    steps: list[Step]
    learns: bool = True
    """False if there is nothing to learn from, so that every row gets the same guess."""
    obstacle: str = ""
    """What keeps the baseline from learning, or from using some of the inputs, as sentences."""
    reads_ids: bool = False
    """Whether the tables keep their ids, which are dates."""

    def __call__(self, X_train: Any, y_train: Any, X_test: Any) -> Any:
        variables = {"X_train": X_train, "y_train": y_train, "X_test": X_test}
        # An instructor can do nothing about a library's warning here, and a check judges the result.
        with warnings.catch_warnings(action="ignore"):
            for step in self.steps:
                step.run(variables)
        return variables["predictions"]
