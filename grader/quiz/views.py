"""A quiz sheet as pages show it."""

from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from ..render import markdown
from .figures import figure_html
from .sheets import Frozen, edition, variants
from .typed import Variant, expected

_html = lru_cache(maxsize=1024)(markdown)


@dataclass(frozen=True)
class Asked:
    name: str
    title: str
    points: float
    prompt: Markup
    """HTML, with the figure and the lettered options."""
    expected: str
    """How to answer, as plain text."""


@dataclass(frozen=True)
class Solved(Asked):
    answer: str
    """A right answer, as a team would type it."""
    wrong: list[str]
    """Plausible wrong answers, as a team would type them."""
    solution: Markup


def questions(sheet: int, public: Frozen) -> list[Asked]:
    """Typeset the quiz sheet's questions. The handout holds Markdown, which keeps it small."""
    return [
        Asked(q["name"], q["title"], q["points"], prompt_html(q["variants"][i]), expected(q["variants"][i]))
        for q, i in variants(sheet, public)
    ]


def solutions(sheet: int, public: Frozen, keys: Frozen) -> list[Solved]:
    """Return the quiz sheet's solutions as the release has typeset them, which keeps grading quick."""

    solved = []
    for question, place in variants(sheet, public):
        key = edition(sheet, keys)["questions"][question["name"]][place]
        solved.append(
            Solved(
                *(question["name"], question["title"], question["points"]),
                prompt=Markup(key["prompt_html"]),
                expected=expected(question["variants"][place]),
                answer=key["answer"],
                wrong=key["wrong"],
                solution=Markup(key["solution_html"]),
            )
        )
    return solved


def typeset_key(variant: Variant, key: Frozen) -> Frozen:
    """The key as a release stores it."""
    return key | {"prompt_html": str(prompt_html(variant)), "solution_html": str(_html(key["solution"]))}


def prompt_html(variant: Variant) -> Markup:
    html = _html(variant["prompt"])
    if "figure" in variant:
        html += figure_html(variant["figure"])
    if "options" in variant:
        items = (Markup("<li>{}</li>").format(_html(option)) for option in variant["options"])
        html += Markup('<ol class="options" type="A">{}</ol>').format(Markup().join(items))
    return html
