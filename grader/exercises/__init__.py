"""Grading the functions and classes that teams write."""

from .batch import TeamExercises, cached_exercises, grade_exercises
from .drawing import try_solution

__all__ = ["TeamExercises", "cached_exercises", "grade_exercises", "try_solution"]
