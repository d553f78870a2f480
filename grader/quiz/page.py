"""`quiz.html`.

A team has no course, so a course's own template is rendered at release, with gaps for what differs by sheet.
The handout thus carries text to fill in, and no template to run.
"""

import re
from pathlib import Path

from markupsafe import escape

from ..render import render
from ..util.problems import GraderError
from .sheets import Frozen
from .views import questions

GAPS = ("title", "sheet", "questions")


def frame(overrides: Path | None = None) -> str:
    page = render("quiz.html", overrides, **{gap: f"⟦{gap}⟧" for gap in GAPS})
    if "⟦questions⟧" not in page:
        raise GraderError(f"The quiz.html in {overrides} shows no questions. Add {{{{ questions }}}} to it.")
    return page


def quiz_page(title: str, sheet: int, public: Frozen) -> str:
    values = {
        "title": str(escape(title)),
        "sheet": str(sheet),
        "questions": render("quiz_questions.html", questions=questions(sheet, public)),
    }
    return re.sub(f"⟦({'|'.join(GAPS)})⟧", lambda gap: values[gap[1]], public.get("frame") or frame())
