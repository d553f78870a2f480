"""The theory quiz: questions are drawn and frozen at release, and marked as plain data."""

from .answers import Answers, answers_text, read_answers
from .freezing import FrozenQuiz, check_keys, freeze_quiz
from .from_toml import question_from
from .kinds import (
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
from .marking import mark_quiz
from .sheets import question_names, sheet_of
from .views import Asked, Solved, questions, solutions

__all__ = [
    "Answers",
    "Asked",
    "Choice",
    "Construction",
    "Formula",
    "FrozenQuiz",
    "Number",
    "Plot",
    "Question",
    "QuestionGenerator",
    "Select",
    "Solved",
    "Whole",
    "answers_text",
    "check_keys",
    "freeze_quiz",
    "generator",
    "mark_quiz",
    "question_from",
    "question_names",
    "questions",
    "read_answers",
    "sheet_of",
    "solutions",
]
