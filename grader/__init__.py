"""An autograder and challenge platform for machine-learning courses. These names are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import metrics
from .challenge import Bound, Challenge
from .dataset import Dataset
from .exhibits import Bars, Exhibit, Figure, Table
from .files import File
from .hooks import Delivery, Executor, Export, Exporter, Found, HandIn, Source, hookimpl
from .people import Member, Student, TeamDetails, fold, id_key, name_key
from .problems import GraderError, Problem, Refusal
from .results import Results, TeamResult
from .schema import Layout, Schema
from .scoring.metric import Metric
from .seeds import Seeds

if TYPE_CHECKING:
    from .course import Course
    from .grading import RunOptions, grade
    from .quiz import (
        Choice,
        Construction,
        Formula,
        Number,
        Plot,
        Question,
        QuestionGenerator,
        Select,
        Whole,
        generator,
    )
    from .reading.tables import Grid, read_table
    from .reading.text import clean, decode
    from .releasing import release_challenge
    from .reports import spreadsheet_text

__all__ = [
    "Bars",
    "Bound",
    "Challenge",
    "Choice",
    "Construction",
    "Course",
    "Dataset",
    "Delivery",
    "Executor",
    "Exhibit",
    "Export",
    "Exporter",
    "Figure",
    "File",
    "Formula",
    "Found",
    "GraderError",
    "Grid",
    "HandIn",
    "Layout",
    "Member",
    "Metric",
    "Number",
    "Plot",
    "Problem",
    "Question",
    "QuestionGenerator",
    "Refusal",
    "Results",
    "RunOptions",
    "Schema",
    "Seeds",
    "Select",
    "Source",
    "Student",
    "Table",
    "TeamDetails",
    "TeamResult",
    "Whole",
    "clean",
    "decode",
    "fold",
    "generator",
    "grade",
    "hookimpl",
    "id_key",
    "metrics",
    "name_key",
    "read_table",
    "release_challenge",
    "spreadsheet_text",
]

# Loaded on first use, so that every command starts quickly.
_MODULES = {
    ".course": "Course",
    ".grading": "RunOptions grade",
    ".quiz": "Choice Construction Formula Number Plot Question QuestionGenerator Select Whole generator",
    ".reading.tables": "Grid read_table",
    ".reading.text": "clean decode",
    ".releasing": "release_challenge",
    ".reports": "spreadsheet_text",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
