"""The kinds of question, as an author writes them. All text is Markdown with $mathematics$."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from ..model.exhibits import Figure


@dataclass(frozen=True)
class Plot:
    """Points in the plane, named A, B, C, … With `edges` they are the nodes of a graph, without axes."""

    points: Sequence[Sequence[float]]
    signs: Sequence[int] | None = None
    edges: Sequence[Sequence[int]] | None = None


@dataclass(frozen=True)
class Question:
    prompt: str
    _: KW_ONLY
    solution: str = ""
    """The worked solution, which teams see after the deadline."""
    title: str = ""
    figure: Plot | Figure | None = None
    points: float = 1


@dataclass(frozen=True)
class Choice(Question):
    """A question with options, of which one is right."""

    right: str
    wrong: Sequence[str]


@dataclass(frozen=True)
class Select(Question):
    """A question with one or more right options.

    Credit is the share of right ones named less the share of wrong ones.
    """

    right: Sequence[str]
    wrong: Sequence[str]


@dataclass(frozen=True)
class Number(Question):
    right: float
    tolerance: float | str = "1%"
    """A distance such as 0.005, or a share of the right answer such as "1%". The question states it."""
    mistakes: Mapping[str, float] = field(default_factory=dict)
    """Known slips by name, with the answer that each leads to."""


@dataclass(frozen=True)
class Whole(Question):
    right: int
    mistakes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Formula(Question):
    """A question for a formula. Any counts that agrees with `right` at secret points."""

    right: str
    variables: Mapping[str, tuple[float, float]]
    """The range of each. Between two ints only whole numbers are tried."""
    mistakes: Mapping[str, str] = field(default_factory=dict)
    function: Callable[..., float] | None = None
    """Computes the key from the variables, in their order. `right` must then agree with it."""


Shape = Literal["points", "numbers", "signs", "subset", "side"]


@dataclass(frozen=True)
class Construction(Question):
    """A question for an example. Any counts that the named checker verifies against the private `data`."""

    checker: str
    data: Mapping[str, Any]
    size: int
    """How many points or numbers the answer has, or how many named points it speaks of."""
    right: str
    """One right answer, as a team would type it."""
    wrong: Sequence[str] = ()
    """Plausible answers that the checker must turn down."""
    names: Sequence[str] = ()
    """What the prompt calls the numbers. With them, "b = 2; a = 1" is read by name and not by position."""


Draw = Callable[[np.random.Generator], Question]


@dataclass(frozen=True)
class QuestionGenerator:
    """What the `grader_questions` hook returns. A quiz names it, or its topic."""

    name: str
    topic: str
    draw: Draw
    title: str = ""


def generator(topic: str, title: str = "") -> Callable[[Draw], QuestionGenerator]:
    """Makes the function `pac_samples` the generator "pac-samples"."""
    return lambda draw: QuestionGenerator(draw.__name__.replace("_", "-"), topic, draw, title)
