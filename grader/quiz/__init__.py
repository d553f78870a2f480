"""The theory quiz: questions are drawn and frozen at release, and marked as plain data."""

# ruff: noqa: F401  (every import is for other packages)
from .answers import Answers, answers_text, read_answers
from .freezing import FrozenQuiz, check_keys, freeze_quiz
from .from_toml import question_from
from .marking import mark_quiz
from .sheets import question_names, sheet_of, sheets_of_student
from .views import Solved, questions, solutions
