"""A part of a hand-in, and ways to pick among its files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..util.files import File
from ..util.problems import Problem
from ..util.text import first_few

T = TypeVar("T")


@dataclass(frozen=True)
class Part(Generic[T]):
    """One part of a hand-in. With files and no value, it is there and cannot be read."""

    value: T | None = None
    files: tuple[File, ...] = ()
    problems: tuple[Problem, ...] = ()
    rivals: tuple[File, ...] = ()
    """Other files that the team may have meant."""


def without(files: Iterable[File], others: Iterable[File]) -> list[File]:
    excluded = set(others)
    return [file for file in files if file not in excluded]


def outermost(files: Sequence[File]) -> list[File]:
    depth = min((file.path.count("/") for file in files), default=0)
    return [file for file in files if file.path.count("/") == depth]


def listed(files: Sequence[File]) -> str:
    return first_few([file.path for file in files], 6)
