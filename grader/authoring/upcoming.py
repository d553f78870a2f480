"""The draft that a course would release next. `grade check` and `grade release` must look at the same one."""

from dataclasses import dataclass
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..registry import Registry
from ..util.seeds import Seeds
from .draft import Draft, prepare


@dataclass(frozen=True)
class Upcoming:
    draft: Draft
    seeds: Seeds
    draw: int


def upcoming(
    course: Course,
    name: str,
    registry: Registry,
    *,
    redraw: bool = False,
    data: Path | None = None,
    live: bool = False,
) -> Upcoming:
    """A release that is in force hands down its draw of the data and its live board."""
    old = Release.open(course, name) if name in course.released() else None
    draw = (old.record.draw if old else 0) + redraw
    seeds = course.seeds.child(name).child(f"draw {draw}")
    draft = prepare(
        registry.challenge(name),
        seeds,
        registry,
        rules=course.rules(name),
        data=data,
        live=live or bool(old and old.handout.manifest.live),
        templates=course.root / "templates",
    )
    return Upcoming(draft, seeds, draw)
