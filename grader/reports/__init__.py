"""Pages and tables made from results, and the handout's README."""

from .caching import warm_up
from .grades import grades_csv, spreadsheet_text
from .readme import render_readme
from .report import render_instructor, render_public, render_team
from .scores import Scores
from .writing import write_reports

__all__ = [
    "Scores",
    "grades_csv",
    "render_instructor",
    "render_public",
    "render_readme",
    "render_team",
    "spreadsheet_text",
    "warm_up",
    "write_reports",
]
