"""Which of a team's attempts counts, part by part."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..handins.attempt import Attempt
from ..handins.parts import Part
from ..handins.reading import Reading, shortened
from ..handins.timing import Deadline, in_force
from ..model.people import fold
from ..model.results import FileReceipt, Receipt
from ..teams.matching import may_be_same
from ..util.problems import Problem

MIN_METHOD_WORDS = 20
"""A shorter accompanying text is a greeting, and displaces no method."""


@dataclass(frozen=True)
class Counted:
    reading: Reading
    """Put together from the attempts that count."""
    main: Attempt | None
    """The attempt whose predictions count. None unless one came on time."""
    code: Attempt | None
    receipts: tuple[Receipt, ...]
    problems: tuple[Problem, ...] = ()
    holds: tuple[Problem, ...] = ()
    unchecked: bool = False
    """The deadline could not be checked for what counts."""


def count_attempts(
    attempts: Sequence[Attempt], readings: Mapping[str, Reading], deadline: Deadline, *, by_code: bool
) -> Counted:
    """Choose among the attempts, which are in order. `readings` has every active one, by id."""
    late = {attempt.id: deadline.is_late(attempt) for attempt in attempts}
    active, eligible = in_force(attempts), deadline.eligible(attempts)
    chosen = _choose(eligible, readings, by_code) if eligible else {}
    main = chosen.get("predictions")
    parts = {part: _part(attempt, readings[attempt.id], part) for part, attempt in chosen.items()}
    problems, holds = [], []
    if main:
        problems += _passed_over(main, active, readings, late)
        holds += _doubts(main, eligible, readings) + _from_stray_archive(eligible, attempts)
        holds += [hold for attempt in chosen.values() for hold in attempt.content.holds]
        if any(a.content.perhaps_earlier and deadline.time and late[a.id] is None for a in chosen.values()):
            message = "The hand-in was collected after the deadline, and may have been sent before it."
            holds.append(Problem("error", message))
    receipts = tuple(
        _receipt(attempt, readings.get(attempt.id), late[attempt.id], chosen) for attempt in attempts
    )
    release = readings[main.id].release if main else None
    unchecked = bool(main and deadline.time and late[main.id] is None)
    reading = Reading(**parts, release=release)  # type: ignore[arg-type]
    return Counted(reading, main, chosen.get("code"), receipts, tuple(problems), tuple(holds), unchecked)


def _part(attempt: Attempt, reading: Reading, name: str) -> Part:
    part, content = getattr(reading, name), attempt.content
    if (
        part.value is None
        and name == "team"
        and content.claims
        and (content.claims.name or content.claims.members)
    ):
        return replace(part, value=content.claims)
    if part.value is None and name == "method" and content.text and content.text.strip():
        return replace(part, value=shortened(content.text.strip()))
    return part


def _choose(attempts: list[Attempt], readings: Mapping[str, Reading], by_code: bool) -> dict[str, Attempt]:
    def last(*tests: Callable[[Attempt], object], among: Sequence[Attempt] = attempts) -> Attempt | None:
        return next((attempt for test in tests for attempt in reversed(among) if test(attempt)), None)

    def readable(name: str) -> Callable[[Attempt], bool]:
        return lambda attempt: _part(attempt, readings[attempt.id], name).value is not None

    def tried(name: str) -> Callable[[Attempt], object]:
        return lambda attempt: getattr(readings[attempt.id], name).files

    def describes_method(attempt: Attempt) -> object:
        is_cover_note = attempt.content.files and not tried("predictions")(attempt)
        words = len((attempt.content.text or "").split())
        return tried("method")(attempt) or (words >= MIN_METHOD_WORDS and not is_cover_note)

    def has_answers(attempt: Attempt) -> object:
        answers = readings[attempt.id].quiz.value
        return answers and answers.sheet is not None and any(answers.given.values())

    def names_members(attempt: Attempt) -> object:
        details = _part(attempt, readings[attempt.id], "team").value
        return details and details.members

    main = last(readable("code" if by_code else "predictions"), tried("predictions")) or attempts[-1]
    # Code that was forgotten may follow by itself; code with other predictions belongs to those.
    followers = [a for a in attempts[attempts.index(main) :] if a is main or not tried("predictions")(a)]
    chosen = {
        "predictions": main,
        "code": main if readable("code")(main) else last(readable("code"), among=followers),
        "team": last(names_members, readable("team"), tried("team")),
        "method": last(describes_method, lambda a: a is main and readable("method")(a), readable("method")),
        "quiz": last(has_answers, readable("quiz"), tried("quiz")),
    }
    return {part: attempt for part, attempt in chosen.items() if attempt}


def _passed_over(
    main: Attempt, active: list[Attempt], readings: Mapping[str, Reading], late: Mapping[str, bool | None]
) -> list[Problem]:
    problems = []
    for attempt in active[active.index(main) + 1 :]:
        predictions, lead = (
            readings[attempt.id].predictions,
            f"The later attempt {attempt.id[:8]} does not count",
        )
        if late[attempt.id]:
            problems.append(Problem("warning", f"{lead}: it came after the deadline."))
        elif attempt.content.draft:
            problems.append(Problem("warning", f"{lead}: it is a draft that was never submitted."))
        elif predictions.value is None and (predictions.files or attempt.content.problems):
            for fault in predictions.problems[-1:]:
                problems.append(Problem("warning", f"{lead}. {fault.message}", fault.hint, fault.location))
    return problems


def _doubts(main: Attempt, eligible: list[Attempt], readings: Mapping[str, Reading]) -> list[Problem]:
    """Return what stands in the way of saying that `main` is the team's last word."""
    holds = []
    if main.content.draft:
        holds.append(Problem("error", "The hand-in is a draft that was never submitted."))
    counted = readings[main.id].predictions.value
    for other in eligible:
        theirs = readings[other.id].predictions.value
        differ = counted is not None and theirs is not None and not np.array_equal(counted, theirs)
        pair = f"{other.id[:8]} ({other.content.name}) and {main.id[:8]} ({main.content.name})"
        if differ and _by_two_teams(other, main, readings):
            message = f"The attempts {pair} are by teams with no member in common, and count as one team's."
            hint = "The instructor corrects the roster's teams, or moves an attempt with `grade teams`."
            holds.append(Problem("error", message, hint))
        elif differ and not _surely_before(other, main):
            message = f"The attempts {pair} differ, and nothing tells which came last."
            holds.append(Problem("error", message, "The instructor sets one aside with `grade withdraw`."))
    return holds


def _by_two_teams(one: Attempt, other: Attempt, readings: Mapping[str, Reading]) -> bool:
    """Tell whether the attempts name wholly different teams, as in a roster of exercise classes."""
    ours, theirs = (_part(attempt, readings[attempt.id], "team").value for attempt in (one, other))
    if not (ours and theirs and ours.members and theirs.members):
        return False
    if any(may_be_same(a, b) for a in ours.members for b in theirs.members):
        return False
    if ours.name and theirs.name:
        return fold(ours.name) != fold(theirs.name)
    return min(len(ours.members), len(theirs.members)) > 1


def _from_stray_archive(eligible: list[Attempt], attempts: Sequence[Attempt]) -> list[Problem]:
    """Hold work from an archive among the plain hand-ins, until the instructor gives it as its own path."""
    given = {_files_of(a) for a in attempts if a.state == "active" and not a.content.found_in}
    archives = {None if _files_of(attempt) in given else attempt.content.found_in for attempt in eligible}
    if len(archives) < 2 or len({attempt.content.fingerprint for attempt in eligible}) < 2:
        return []
    archive = min(filter(None, archives))
    message = f"One attempt lay in {archive} among the plain hand-ins, where anyone could have put it."
    return [Problem("error", message, "If that archive is a download of yours, give it as its own path.")]


def _files_of(attempt: Attempt) -> tuple[str, str]:
    return attempt.content.source, attempt.content.fingerprint


def _surely_before(one: Attempt, other: Attempt) -> bool:
    """Tell whether the first attempt, which `in_order` puts first, is known to have come earlier."""
    if one.content.arrived and other.content.arrived:
        return one.content.arrived < other.content.arrived or one.order < other.order
    if other.content.arrived or one.content.source != other.content.source:
        # Without a time, an attempt is only known to have arrived before it was stored.
        return bool(other.content.arrived)
    return not one.content.arrived and (one.order < other.order or one.recorded < other.recorded)


def _receipt(
    attempt: Attempt, reading: Reading | None, late: bool | None, chosen: Mapping[str, Attempt]
) -> Receipt:
    content = attempt.content
    if reading:
        files = [FileReceipt(f.path, f.size, f.checksum or "", role) for f, role in reading.roles().items()]
    else:
        files = [FileReceipt(f.path, f.size, f.checksum, "other") for f in content.files]
    counts_for = tuple(
        part
        for part, source in chosen.items()
        if source is attempt and reading and _part(attempt, reading, part).value is not None
    )
    return Receipt(
        attempt.id[:8],
        content.source,
        content.name,
        content.arrived,
        late,
        attempt.state,
        counts_for,
        tuple(files),
    )
