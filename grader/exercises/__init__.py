"""Grading the functions and classes that teams write."""

from .batch import TeamExercises, cached_exercises, grade_exercises

__all__ = ["TeamExercises", "cached_exercises", "grade_exercises"]
