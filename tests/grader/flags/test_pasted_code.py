import inspect
import json
import random
import runpy
from pathlib import Path

import pytest
from sklearn.metrics.pairwise import _euclidean_distances

from grader import reference
from grader.flags import originals
from grader.flags.methods import methods_of
from grader.flags.statements import Sources
from grader.model.exercise import ExerciseInfo
from grader.registry import Registry

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "pasted_code.py"))
disguised = BENCHMARK["disguised"]
PLAIN, OTHER = (
    dict(BENCHMARK["definitions"]([BENCHMARK["ANSWERS"] / f"{name}.py"]))
    for name in ("plain", "other_methods")
)
CHALLENGES = Registry(None).challenges()
SOLUTIONS = {each.name: each.solution for challenge in CHALLENGES.values() for each in challenge.exercises}
RADEMACHER = disguised(inspect.getsource(reference.rademacher_complexity))


def asked(*names, forbid=()):
    return [ExerciseInfo(name, 1, forbid=forbid) for name in names]


def test_a_disguised_paste_from_the_library_is_shown_beside_its_source(flags_of):
    code = RADEMACHER.replace("rademacher_complexity", "complexity")
    (flag,) = flags_of({"a": (None, code)}, exercises=asked("complexity"))["a"]
    assert flag.kind == "pasted-code"
    assert (
        "complexity looks pasted from rademacher_complexity in grader.reference.rademacher." in flag.message
    )
    ours, theirs = flag.evidence[0].rows[-1]
    assert "my_sigma @ my_functions.T" in ours
    assert "sigma @ functions.T" in theirs


@pytest.mark.parametrize("challenge", CHALLENGES)
def test_a_challenges_own_solutions_are_found_in_a_notebook(flags_of, challenge):
    names = [each.name for each in CHALLENGES[challenge].exercises]
    cells = [{"cell_type": "code", "source": disguised(inspect.getsource(SOLUTIONS[name]))} for name in names]
    teams = {"a": (None, {"work.ipynb": json.dumps({"cells": cells}).encode()})}
    (flag,) = flags_of(teams, exercises=asked(*names))["a"]
    assert f"in grader.challenges.{challenge}.exercises" in flag.message


@pytest.mark.parametrize(
    ("use", "is_flagged"),
    [
        ("def complexity(values):\n    return rademacher_complexity(values)", True),
        ("complexity = rademacher_complexity", True),
        ("def complexity(values):\n    return 0\nprint(rademacher_complexity(data))", False),
    ],
)
def test_a_pasted_helper_counts_only_if_an_answer_uses_it(flags_of, use, is_flagged):
    flags = flags_of({"a": (None, f"{RADEMACHER}\n{use}")}, exercises=asked("complexity"))
    assert bool(flags) == is_flagged


@pytest.mark.parametrize(
    ("forbid", "for_points", "is_flagged"),
    [
        ("sklearn", True, True),
        ("sklearn.metrics.pairwise", True, True),
        ("sklearn.metrics.euclidean_distances", True, True),
        ("sklearn.cluster", True, False),
        ("sklearn", False, False),
        ("not_installed.at_all", True, False),
        ("math.dist", True, False),
    ],
)
def test_a_library_counts_where_it_is_forbidden_and_points_are_at_stake(
    flags_of, forbid, for_points, is_flagged
):
    teams = {"a": (None, disguised(inspect.getsource(_euclidean_distances)))}
    flags = flags_of(teams, exercises=asked("_euclidean_distances", forbid=(forbid,)), for_points=for_points)
    assert bool(flags) == is_flagged


def test_honest_answers_raise_no_flag(flags_of):
    teams = {"a": (None, "\n".join(PLAIN.values())), "b": (None, "\n".join(OTHER.values()))}
    assert flags_of(teams, exercises=asked(*SOLUTIONS, forbid=("sklearn",))) == {}


def test_stubs_and_short_answers_are_not_similar_code_but_long_answers_are(flags_of):
    def flagged(answers, exercises):
        return set(flags_of(dict.fromkeys("ab", (None, "\n".join(answers))), exercises=asked(*exercises)))

    stubs = {
        f"f{n}": f"def f{n}({', '.join('abcdefghijkl'[:n])}):\n    raise NotImplementedError"
        for n in range(12)
    }
    short = {name: code for name, code in PLAIN.items() if code.count("\n") <= 3}
    for answers in stubs, short:
        assert flagged(answers.values(), exercises=()) == {"a", "b"}
        assert flagged(answers.values(), exercises=answers) == set()
    assert flagged(OTHER.values(), exercises=OTHER) == {"a", "b"}


def test_no_library_is_read_for_a_class_without_answers(flags_of):
    originals.shipped.cache_clear()
    flags_of({"a": (None, "def f(x):\n    raise NotImplementedError\n" + RADEMACHER)}, exercises=asked("f"))
    assert originals.shipped.cache_info().misses == 0


def test_an_answer_names_the_teams_kind_of_model_only_if_its_program_uses_it():
    def methods(program):
        work = BENCHMARK["team"]("a", {"answer": PLAIN["RidgeRegression"], "program": program})
        return methods_of(work, Sources(bytes, ["RidgeRegression"]))

    assert methods("model = RandomForestRegressor()") == {"a forest"}
    assert methods("model = RidgeRegression(0.1)") == {"a linear model"}


def test_a_paste_is_found_after_any_broken_cell(flags_of):
    chance, pieces = random.Random(0), [*"\"'\\#()[]\n\r\0 a.=\ud800", "def ", "class ", "complexity"]
    for _ in range(100):
        sources = "".join(chance.choices(pieces, k=40)), f"{RADEMACHER}\ncomplexity = rademacher_complexity"
        cells = [{"cell_type": "code", "source": source} for source in sources]
        teams = {"a": (None, {"work.ipynb": json.dumps({"cells": cells}).encode()})}
        assert flags_of(teams, exercises=asked("complexity"))
