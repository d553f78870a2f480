"""Do an exercise's cases tell right from wrong, and does the handout keep its solution back?"""

import ast
import html
import inspect
import pkgutil
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

from ...exercises.drawing import answers_of, draw_inputs
from ...exercises.frozen import FrozenExercise, thaw_comparator
from ...exercises.judging import Judge
from ...handins.definitions import defining, sources_of
from ...model.exercise import Exercise
from ...model.handout import CASES, QUIZ
from ...util.files import File
from ...util.problems import Problem, count, guess_at
from .context import CheckContext

LEAST_CASES = 10
MOST_GUESSED = 0.8
"""The share of the hidden cases that a constant may pass without a warning."""
LEAST_TOKENS = 10
"""A shorter body can stand in a text by chance."""
_TOKEN = re.compile(r"\w+|[^\w\s(),'\";]")
_MORE_VARIED = "Have `cases` draw more varied inputs."


def solutions_pass(context: CheckContext) -> Iterator[Problem]:
    for exercise, frozen in _exercises(context):
        name, started = exercise.name, time.process_time()
        answers = answers_of(exercise.solution, frozen, frozen.hidden)
        if time.process_time() - started > exercise.seconds / 4:
            message = (
                f"The solution of {name} takes more than a quarter of the {exercise.seconds:g} s of a team."
            )
            yield Problem("warning", message, "Raise `seconds`, or draw smaller cases.")
        judge = _judge(frozen)
        shown = judge.verdict(frozen.shown, answers_of(exercise.solution, frozen, frozen.shown))
        if feedback := shown.feedback or judge.verdict(frozen.hidden, answers).feedback:
            hint = "Is the solution random, or does `compare` refuse its answer?"
            yield Problem("error", f"The solution fails its own cases: {feedback.message}", hint)
        sizes = range(1, min(exercise.max_size, 10) + 1)
        first, second = ([draw_inputs(exercise, context.seeds, size) for size in sizes] for _ in range(2))
        if first != second:
            message = f"The cases of {name} differ from one time to the next."
            yield Problem("error", message, "Draw only from the generator that `cases` is given.")
        if not exercise.solution.__doc__:
            yield Problem(
                "warning", f"{name} has no docstring.", "Write one: it is the task that teams read."
            )
        for entry in exercise.forbid:
            if guess := _typo(entry):
                yield Problem("warning", f"{name} forbids {entry}, which does not exist.", guess)


def wrong_solutions_fail(context: CheckContext) -> Iterator[Problem]:
    for exercise, frozen in _exercises(context):
        name, cases = exercise.name, len(frozen.hidden)
        if cases < LEAST_CASES:
            message = f"{name} has only {count(cases, 'different hidden case')}, and needs {LEAST_CASES}."
            yield Problem("error", message, _MORE_VARIED)
        elif frozen.guessed > MOST_GUESSED * cases:
            guess = "A constant answer, or an input handed back,"
            message = f"{guess} passes {frozen.guessed} of the {cases} hidden cases of {name}."
            yield Problem("error" if frozen.guessed == cases else "warning", message, _MORE_VARIED)
        for title, mistake in exercise.mistakes.items():
            yield from _mistake_fails(frozen, title, mistake)


def no_solution_in_handout(context: CheckContext) -> Iterator[Problem]:
    draft = context.draft
    readable = (".py", ".ipynb", ".html", ".md", CASES, QUIZ)
    files = [File.of(name, content) for name, content in draft.files.items() if name.endswith(readable)]
    sources = sources_of(files)
    texts = {file.path: _text(file) for file in files}
    for source in sources:
        code = "\n".join(text for _, text in source.cells)
        texts[source.file.path] += "\n" + re.sub(r"#.*", "", code)
    tokens = {name: " ".join(_tokens(text)) for name, text in texts.items()}
    for exercise in draft.challenge.exercises:
        pattern = _body_pattern(exercise.solution)
        found = {name for name, text in tokens.items() if pattern and pattern.search(text)}
        found |= {source.file.path for source in defining(sources, exercise.name)}
        for name in sorted(found):
            message = f"The handout's {name} contains a solution of {exercise.name}."
            yield Problem("error", message, "Take it out of there, or set another exercise.")


def _exercises(context: CheckContext) -> Iterator[tuple[Exercise, FrozenExercise]]:
    return zip(context.draft.challenge.exercises, context.draft.exercises.exercises, strict=True)


def _judge(frozen: FrozenExercise) -> Judge:
    """Return the judge that grading will use: it knows only what was frozen."""
    return Judge(frozen, thaw_comparator(frozen.compare))


def _mistake_fails(frozen: FrozenExercise, title: str, mistake: Callable[..., Any]) -> Iterator[Problem]:
    answers = answers_of(mistake, frozen, frozen.hidden)
    verdict = _judge(frozen).verdict(frozen.hidden, answers)
    it = f"The mistake '{title}' of {frozen.name}"
    if verdict.state == "right":
        hint = "Have `cases` draw inputs on which it matters, or lower `rtol` and `atol`."
        yield Problem("error", f"{it} passes every hidden case.", hint)
    elif all(answer.fault for answer in answers) and (fault := answers[0].fault):
        yield Problem("warning", f"{it} answers no case. It {fault.message}", "Is that meant?")
    elif verdict.mistake != title:
        like = (
            f"gives the answers of '{verdict.mistake}'"
            if verdict.mistake
            else "gives other answers each time"
        )
        yield Problem("warning", f"{it} {like}, so no team will be told of it.")


def _typo(name: str) -> str | None:
    """Return a hint if the name seems misspelt. A library that is not installed here may be elsewhere."""
    if not find_spec(package := name.partition(".")[0]):
        return guess_at(package, {"sklearn", "scipy", "numpy", "pandas", "torch"} - {package}, cutoff=0.8)
    try:
        if name != package:
            pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return "Is it a typo?"
    return None


def _text(file: File) -> str:
    """Return what a reader of the file sees, near enough to find code in it."""
    text = file.read().decode(errors="replace")
    if file.suffix != ".py":
        text = re.sub(r"\\[nt]", " ", text).replace("\\", "")
    return html.unescape(re.sub(r"</?[a-z][^<>]*>", " ", text)) if file.suffix == ".html" else text


def _tokens(code: str) -> list[str]:
    """Split code into words and operators, without what depends on how it is laid out."""
    return [token for token in _TOKEN.findall(code) if token != "return"]


def _body_pattern(solution: Callable[..., Any]) -> re.Pattern[str] | None:
    """Match the tokens of a function's body, or of a class's longest method, whatever its variables are."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(solution)))
    except (OSError, TypeError, SyntaxError):
        return None
    bodies = [
        _tokens("\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :])))
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    ]
    if len(body := max(bodies, key=len, default=[])) < LEAST_TOKENS:
        return None
    variables = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    variables |= {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return re.compile(
        r"(?<!\S)" + " ".join(r"\w+" if each in variables else re.escape(each) for each in body)
    )
