"""A sheet as pages show it. HTML is made only when a page asks for it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from .sheets import Frozen, variants
from .typed import Variant, expected

if TYPE_CHECKING:
    from markupsafe import Markup


@dataclass(frozen=True)
class Asked:
    name: str
    title: str
    points: float
    variant: Variant

    @property
    def expected(self) -> str:
        """How to answer, as plain text."""
        return expected(self.variant)

    @property
    def prompt(self) -> Markup:
        """HTML, with the figure and the lettered options."""
        from markupsafe import Markup

        from .figures import figure_html

        html = _html(self.variant["prompt"])
        if "figure" in self.variant:
            html += figure_html(self.variant["figure"])
        if "options" in self.variant:
            items = (Markup("<li>{}</li>").format(_html(option)) for option in self.variant["options"])
            html += Markup('<ol class="options" type="A">{}</ol>').format(Markup().join(items))
        return html


@dataclass(frozen=True)
class Solved(Asked):
    key: Frozen

    @property
    def answer(self) -> str:
        """A right answer, as a team would type it."""
        return self.key["answer"]

    @property
    def wrong(self) -> list[str]:
        """Plausible wrong answers, as a team would type them."""
        return self.key["wrong"]

    @property
    def solution(self) -> Markup:
        """The worked solution as HTML."""
        return _html(self.key["solution"])


def questions(sheet: int, public: Frozen) -> list[Asked]:
    return [Asked(q["name"], q["title"], q["points"], q["variants"][i]) for q, i in variants(sheet, public)]


def solutions(sheet: int, public: Frozen, keys: Frozen) -> list[Solved]:
    return [
        Solved(q["name"], q["title"], q["points"], q["variants"][i], keys["questions"][q["name"]][i])
        for q, i in variants(sheet, public)
    ]


@lru_cache(maxsize=4096)
def _html(text: str) -> Markup:
    """Teams share variants, and typesetting is the slow part of their pages."""
    from ..pages import markdown

    return markdown(text)
