"""`grade validate`: a team tries its functions on the handout's cases, with nothing but the handout."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..handins.definitions import sources_of
from ..model.exercise import ExerciseResult
from ..model.handout import STUBS, Handout
from ..model.settings import Rules
from ..runs.inside import plain
from ..runs.job import Folder, Job, Limits, SandboxError, Trace
from ..runs.runner import Runner
from ..runs.unprotected import run_unprotected
from ..util.files import File
from .calling import Call, Run, calls_in, make_calls, withheld_for
from .frozen import CHECK, Answer, Check, FrozenExercise, handed_out_exercises, load_check, thaw_comparator
from .judging import Judge, absent


def try_own_functions(
    files: Sequence[File], handout: Handout, hidden: Sequence[Path], is_own: Callable[[list[str]], bool]
) -> list[ExerciseResult] | None:
    """Call the functions that `files` fill in, in the sandbox wherever there is one.

    Elsewhere they run with the user's rights if `is_own` says that the files at these paths are the user's
    own, and otherwise None is returned. The handout may be a stranger's too, so its checks run as they do.
    """
    exercises = handed_out_exercises(handout)
    calls = list(calls_in("", sources_of(files), exercises))
    try:
        results = _in_sandbox(calls, hidden)
    except SandboxError:
        if not is_own(sorted({path for call in calls for path in call.statements})):
            return None
        results = dict(_results(calls, _run_unprotected, load_check))
    return [results.get(each.name) or absent(each.name, each.weight) for each in exercises]


def _in_sandbox(calls: Sequence[Call], hidden: Sequence[Path]) -> dict[str, ExerciseResult]:
    results: dict[str, ExerciseResult] = {}
    for withheld in dict.fromkeys(withheld_for(call.exercise) for call in calls):
        alike = [call for call in calls if withheld_for(call.exercise) == withheld]
        with _sandbox(hidden, withheld) as run, _sandbox(hidden, ("grader",)) as run_check:
            results.update(_results(alike, run, partial(_check_in_sandbox, alike[0].exercise, run_check)))
    return results


@contextmanager
def _sandbox(hidden: Sequence[Path], withheld: tuple[str, ...]) -> Iterator[Run]:
    runner = Runner(Folder(), Limits.of(Rules()), hidden=tuple(hidden), withheld=withheld)

    def run(jobs: Sequence[Job], data: Folder, seconds: float) -> Iterator[tuple[str, Trace]]:
        limited = replace(runner, data=data, limits=replace(runner.limits, seconds=seconds))
        return ((job.id, limited.run(job)) for job in jobs)

    try:
        yield run
    finally:
        runner.close()


def _run_unprotected(jobs: Sequence[Job], data: Folder, seconds: float) -> Iterator[tuple[str, Trace]]:
    return ((job.id, run_unprotected(job, data, quiet=True)) for job in jobs)


def _results(
    calls: Sequence[Call], run: Run, check_of: Callable[[str], Check]
) -> Iterator[tuple[str, ExerciseResult]]:
    for call in calls:
        exercise = call.exercise
        judge = Judge(exercise, thaw_comparator(exercise.compare, check_of))
        verdict = judge.verdict(exercise.shown, _answers(call, [case.inputs for case in exercise.shown], run))
        yield exercise.name, call.located(judge.result(verdict, verdict))


def _answers(call: Call, inputs: list[Any], run: Run) -> list[Answer]:
    """Make one call by itself, which takes no fork."""
    ((_, answers),) = make_calls([call], {call.exercise.name: inputs}, run)
    assert not isinstance(answers, Exception)  # Our ways to run raise it.
    return answers


def _check_in_sandbox(like: FrozenExercise, run: Run, source: str) -> Check:
    exercise = replace(like, name=CHECK, methods={}, forbid=())
    (call,) = calls_in("", sources_of([File.of(STUBS, source.encode())]), [exercise])
    return lambda *arguments: plain.decode(_answers(call, [plain.encode(list(arguments))], run)[0].value)
