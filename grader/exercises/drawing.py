"""Draws an exercise's cases, with the answers of the author's solution and of its known mistakes."""

import inspect
import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, repeat
from typing import Any

from ..model.closeness import Tolerance
from ..model.exercise import Exercise, ExerciseResult
from ..registry import describe
from ..runs.inside import plain
from ..runs.inside.answering import answer
from ..util.problems import GraderError, count
from ..util.seeds import Seeds
from .frozen import Answer, Case, Fault, FrozenExercise
from .judging import Judge

SHOWN, HIDDEN = 3, 40
"""The numbers of cases. More are added for mistakes that too few of them expose."""
EXPOSURES = 3
"""On how many hidden cases each mistake should fail."""
COUNTED_CONSTANTS = 8
"""The most frequent answers are tried as constants on every case, and the others until they fail."""
MAX_DRAWS = 600
MAX_CASE_BYTES = 200_000
_POSITIONAL = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD


def draw_cases(exercise: Exercise, seeds: Seeds) -> FrozenExercise:
    """Return the exercise with its cases. Its comparator is left to be frozen by the caller."""
    solution, seeds = exercise.solution, seeds.child(exercise.name)
    methods = exercise.methods if inspect.isclass(solution) else ()
    frozen = FrozenExercise(
        name=exercise.name,
        weight=exercise.weight,
        parameters=_parameters(solution),
        methods={name: _parameters(getattr(solution, name))[1:] for name in methods},
        tolerance=Tolerance(exercise.rtol, exercise.atol),
        forbid=tuple(exercise.forbid),
        seconds=exercise.seconds,
    )
    drawer = _Drawer(exercise, frozen)
    # The handout gets a case of the least size, and larger ones that are still easy to read.
    shown = drawer.draw(seeds.child("shown"), [1, 2, 4, 3, *range(5, exercise.max_size + 1)], SHOWN, 1)
    hidden = drawer.draw(seeds.child("hidden"), range(1, exercise.max_size + 1), HIDDEN, EXPOSURES)
    judge = drawer.judge
    return replace(judge.exercise, shown=shown, hidden=hidden, guessed=_best_guess(judge, shown, hidden))


def answers_of(target: Callable[..., Any], exercise: FrozenExercise, cases: Sequence[Case]) -> list[Answer]:
    """Call trusted code on each case, in this process."""
    return [_try(target, exercise, case.inputs) for case in cases]


def try_solution(
    exercise: Exercise, solution: Callable[..., Any], seeds: Seeds | None = None
) -> ExerciseResult:
    """Grade a function or a class of your own in this process, without `forbid` and without a time limit."""
    frozen = draw_cases(exercise, seeds or Seeds(b"try"))
    judge = Judge(frozen, exercise.compare)
    hidden = judge.verdict(frozen.hidden, answers_of(solution, frozen, frozen.hidden))
    shown = judge.verdict(frozen.shown, answers_of(solution, frozen, frozen.shown))
    return judge.result(hidden, None if hidden.state == "right" else shown)


def draw_inputs(exercise: Exercise, seeds: Seeds, size: int) -> list[Any]:
    """Return the encoded inputs of one case."""
    try:
        drawn = exercise.cases(seeds.rng("inputs"), size)
        return plain.encode(list(drawn) if isinstance(drawn, tuple) else [drawn])
    except plain.NotPlain as what:
        raise _refusal(exercise, f"`cases` draws {what}", "Inputs must be plain data.") from None
    except Exception as error:
        raise _refusal(exercise, f"`cases` fails for size {size}: {describe(error)}") from error


class _Drawer:
    def __init__(self, exercise: Exercise, frozen: FrozenExercise) -> None:
        self.exercise, self.judge = exercise, Judge(frozen, exercise.compare)
        self.taken: set[str] = set()
        """No input is in two cases, so the handout's answers pass no hidden one."""

    def draw(self, seeds: Seeds, sizes: Sequence[int], number: int, exposures: int) -> tuple[Case, ...]:
        """Draw `number` cases, and then only those that expose a mistake too rarely seen so far."""
        stream = self._new_cases(seeds, [size for size in sizes if size <= self.exercise.max_size])
        found = list(islice(stream, number))
        seen = Counter(name for _, case in found for name in case.mistakes)
        while (rare := {name for name in self.exercise.mistakes if seen[name] < exposures}) and (
            drawn := next((each for each in stream if rare & each[1].mistakes.keys()), None)
        ):
            found.append(drawn)
            seen.update(drawn[1].mistakes.keys())
        self.taken |= {json.dumps(case.inputs) for _, case in found}
        return tuple(case for _, case in sorted(found, key=lambda each: (each[0], len(str(each[1].inputs)))))

    def _new_cases(self, seeds: Seeds, sizes: list[int]) -> Iterator[tuple[int, Case]]:
        seen = set(self.taken)
        # Evenly spaced, so that the first cases reach the largest size however large that is.
        sizes = [sizes[place * (len(sizes) - 1) // 19] for place in range(20)] if len(sizes) > 20 else sizes
        for number in range(MAX_DRAWS):
            size = sizes[number % len(sizes)]
            inputs = draw_inputs(self.exercise, seeds.child(str(number)), size)
            if (text := json.dumps(inputs)) not in seen:
                seen.add(text)
                yield size, self._solve(inputs, size)

    def _solve(self, inputs: list[Any], size: int) -> Case:
        exercise, frozen = self.exercise, self.judge.exercise
        if frozen.methods and len(inputs) < sum(frozen.counts.values()):
            wanted = ", ".join(
                name for names in (frozen.parameters, *frozen.methods.values()) for name in names
            )
            raise _refusal(exercise, f"`cases` draws {count(len(inputs), 'input')}", f"It needs {wanted}.")
        right = _try(exercise.solution, frozen, inputs)
        if right.fault:
            raise _refusal(exercise, f"on a case of size {size}, the solution {right.fault.message}")
        if len(json.dumps([inputs, right.value])) > MAX_CASE_BYTES:
            too_large = f"a case of size {size} takes more than {MAX_CASE_BYTES // 1000} kB"
            raise _refusal(exercise, too_large, "Draw smaller inputs.")
        if not set(right.changed) <= set(frozen.may_change):
            frozen = replace(frozen, may_change=tuple(sorted({*frozen.may_change, *right.changed})))
            self.judge = replace(self.judge, exercise=frozen)
        try:
            key = plain.encode(exercise.compare.key(plain.decode(right.value), tuple(plain.decode(inputs))))
        except Exception as error:
            raise _refusal(exercise, f"`compare` fails for size {size}: {describe(error)}") from error
        case = Case(inputs, right.value, key)
        answers = {name: _try(mistake, frozen, inputs) for name, mistake in exercise.mistakes.items()}
        failing = {
            # An error's text may quote the author's code.
            name: Answer(fault=replace(each.fault, message="")) if each.fault else each
            for name, each in answers.items()
            if self.judge.fault(case, each) or self.judge.changed(each)
        }
        return replace(case, mistakes=failing)


def _try(target: Callable[..., Any], exercise: FrozenExercise, inputs: list[Any]) -> Answer:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = answer(target, inputs, exercise.counts)
        return Answer(found["value"], tuple(found["changed"]))
    except plain.NotPlain as what:
        return Answer(fault=Fault("wrong", f"returns {what}, which cannot be compared"))
    except (Exception, SystemExit) as error:
        return Answer(fault=Fault("crashed", f"raises {describe(error)}", type(error).__name__))


def _best_guess(judge: Judge, shown: Sequence[Case], hidden: Sequence[Case]) -> int:
    """Count the hidden cases that the best constant passes, or the input that is most often the answer."""

    def passes(guess: Iterable[Any]) -> Iterator[bool]:
        return (not judge.fault(case, Answer(value)) for case, value in zip(hidden, guess, strict=False))

    answers = Counter(json.dumps(case.expected) for case in (*hidden, *shown))
    constants = [json.loads(text) for text, _ in answers.most_common()]
    if any(all(passes(repeat(constant))) for constant in constants):
        return len(hidden)
    inputs = zip(*(case.inputs for case in hidden), strict=False)
    return max(sum(passes(guess)) for guess in [*map(repeat, constants[:COUNTED_CONSTANTS]), *inputs])


def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    parameters = inspect.signature(function).parameters.values()
    return tuple(each.name for each in parameters if each.kind in _POSITIONAL)


def _refusal(exercise: Exercise, fault: str, hint: str = "") -> GraderError:
    return GraderError(f"In the exercise {exercise.name}, {fault.rstrip('.')}. {hint}".strip())
