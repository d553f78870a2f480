"""Measures the flags `pasted-code` and `similar-code` on answers to exercises.

Usage: python benchmarks/pasted_code.py [FOLDER ...]

Each FOLDER holds honest Python code, whose every function and class is tried as an answer.
"""

import ast
import builtins
import inspect
import itertools
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import sklearn

import grader.reference
from grader.flags.answers import answers_in, tokens
from grader.flags.originals import telling
from grader.flags.pasted_code import MIN_TOKENS, pasted_code
from grader.flags.similar_code import similar_code
from grader.flags.statements import Sources
from grader.handins.work import Work
from grader.model.exercise import ExerciseInfo
from grader.registry import Registry
from grader.util.files import File

ANSWERS = Path(__file__).parents[1] / "tests/challenges/answers"
CHECKS = {"require", "whole", "positive", "non_negative", "between", "one_of"}


def definitions(paths: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """The name and the source of each outermost function and class."""
    for path in sorted(path for path in paths if "tests" not in path.parts[-3:-1] or path.parent == ANSWERS):
        lines = path.read_text(encoding="utf-8").split("\n")
        for node in ast.parse("\n".join(lines)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield node.name, "\n".join(lines[node.lineno - 1 : node.end_lineno])


class Disguise(ast.NodeTransformer):
    """Renames variables and attributes of self, and drops docstrings and the checks of the inputs."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        is_kept = node.id in ("self", "np") or (node.id[0].isupper() and len(node.id) > 2)
        return node if is_kept or hasattr(builtins, node.id) else ast.Name(f"my_{node.id}")

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg if node.arg == "self" else f"my_{node.arg}")

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
        return ast.Attribute(self.visit(node.value), f"my_{node.attr}" if is_own else node.attr)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_check = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in CHECKS
        return ast.Pass() if is_check or isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Pass()


def disguised(source: str) -> str:
    """Also without comments, and with Python's own layout and brackets."""
    return ast.unparse(Disguise().visit(ast.parse(source)))


def team(key: str, answers: dict[str, str]) -> Work:
    files = (File.of("exercises.py", "\n\n".join(answers.values()).encode()),)
    return Work(key, key, None, files, files)


def is_flagged(answers: dict[str, str]) -> bool:
    exercises = [ExerciseInfo(name, 1, forbid=("sklearn",)) for name in answers]
    return bool(pasted_code([team("a", answers)], Sources(bytes), exercises, for_points=True))


def is_long_enough(name: str, source: str) -> bool:
    program = Sources(bytes).of(team("a", {name: source}).code)
    return tokens(telling(answers_in(program, [name])[name])) >= MIN_TOKENS


def report(what: str, hand_ins: Iterable[dict[str, str]]) -> None:
    flagged = [is_flagged(answers) for answers in hand_ins]
    print(f"| {what} | {sum(flagged)} of {len(flagged)} |", flush=True)


def alike(hand_ins: list[dict[str, str]]) -> bool:
    teams = [team(str(number), answers) for number, answers in enumerate(hand_ins)]
    return bool(similar_code(teams, Sources(bytes, hand_ins[0])))


def main() -> None:
    challenges = [each.exercises for each in Registry(None).challenges().values()]
    own = [{each.name: inspect.getsource(each.solution) for each in exercises} for exercises in challenges]
    styles = [dict(definitions([ANSWERS / f"{name}.py"])) for name in ("plain", "other_methods")]
    honest = [
        {name: style[name] for name, style in zip(solutions, choice, strict=True)}
        for solutions in own
        for choice in itertools.product(styles, repeat=len(solutions))
    ]
    print("| Answers | Flagged as pasted |\n|---|---|")
    report("Honest: every mix of two styles on each challenge", honest)
    report("Honest: all 24 in one file", styles)
    for folder in map(Path, sys.argv[1:]):
        report(f"Honest: {folder.name}", ({name: code} for name, code in definitions(folder.rglob("*.py"))))
    for number in 1, 2, 4:
        pastes = (
            {name: disguised(code) if name in taken else styles[0][name] for name, code in solutions.items()}
            for solutions in own
            for taken in itertools.combinations(solutions, number)
        )
        report(f"{number} of a challenge's built-in solutions, disguised", pastes)
    for package in grader.reference, sklearn:
        found = list(definitions(Path(package.__path__[0]).rglob("*.py")))
        found = [
            (name, disguised(code)) for name, code in random.Random(0).sample(found, min(len(found), 300))
        ]
        for label, wanted in (f"{MIN_TOKENS} tokens or more", True), ("shorter", False):
            pastes = ({name: code} for name, code in found if is_long_enough(name, code) == wanted)
            report(f"From {package.__name__}, disguised, {label}", pastes)

    print("\n| Two teams | Flagged as similar |\n|---|---|")
    pairs = {
        "Honest, in different styles": [[{n: style[n] for n in each} for style in styles] for each in own],
        "A disguised copy": [
            [{n: style[n] for n in each}, {n: disguised(style[n]) for n in each}]
            for each in own
            for style in styles
        ],
    }
    for what, classes in pairs.items():
        print(f"| {what} | {sum(map(alike, classes))} of {len(classes)} |")


if __name__ == "__main__":
    main()
