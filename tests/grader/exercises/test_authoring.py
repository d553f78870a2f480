import json
import re

import numpy as np
import pytest

from grader import Accepts, Challenge, Dataset, Exercise, GraderError, Seeds, Ties, UpToSign, metrics
from grader.authoring.checks import EXERCISE_CHECKS, CheckContext
from grader.authoring.draft import prepare
from grader.authoring.stubs import stubs
from grader.exercises import try_solution
from grader.exercises.drawing import draw_cases
from grader.registry import Registry

Numbers = list[float]


def spread(x):
    """Return the unbiased sample variance."""
    centred = x - x.mean()
    return (centred**2).sum() / (len(x) - 1)


def numbers(rng, size):
    return rng.normal(size=size + 1)


def is_large(x):
    """Return whether the first number is above 100."""
    return x[0] > 100


def noisy(x):
    """Return the sum, roughly."""
    return x.sum() + np.random.default_rng().normal()


def draft_of(exercise, secret=b"a", **more):
    return prepare(Challenge("hw", exercises=[exercise], **more), Seeds(secret), Registry(None))


def problems_of(exercise, **more):
    context = CheckContext(draft_of(exercise, **more), Seeds(b"a"))
    found = (problem for check in EXERCISE_CHECKS.values() for problem in check(context))
    return "\n".join(f"{problem.severity}: {problem}" for problem in found)


def test_a_sound_exercise_has_no_problem():
    assert (
        problems_of(Exercise(spread, numbers, mistakes={"By n": np.var}, forbid=["numpy.var", "jax"])) == ""
    )


@pytest.mark.parametrize(
    ("exercise", "told"),
    [
        (Exercise(noisy, numbers), "error: The solution fails its own cases"),
        (
            Exercise(spread, numbers, compare=Ties(lambda x: [0, 1])),
            "error: The solution fails its own cases",
        ),
        (
            Exercise(spread, lambda rng, n: np.random.default_rng().normal(size=3)),
            "error: The cases of spread",
        ),
        (Exercise(spread, lambda rng, n: np.arange(n + 1.0)), "error: spread has only 7 different hidden"),
        (Exercise(is_large, numbers), "error: A constant answer"),
        (Exercise(spread, numbers, atol=100), "error: A constant answer"),
        (Exercise(spread, numbers, compare=Accepts(lambda got, expected, x: got > 0)), "error: A constant"),
        (Exercise(spread, numbers, mistakes={"None": np.cov}), "error: The mistake 'None' of spread passes"),
        (
            Exercise(spread, numbers, mistakes={"A": np.var, "B": np.var}),
            "'B' of spread gives the answers of",
        ),
        (Exercise(spread, numbers, mistakes={"Typo": lambda x: x.maen()}), "answers no case. It raises Attr"),
        (Exercise(spread, numbers, forbid=["sklern"]), "warning: spread forbids sklern"),
        (Exercise(spread, numbers, forbid=["numpy.variance"]), "warning: spread forbids numpy.variance"),
    ],
)
def test_check_finds_what_ruins_an_exercise(exercise, told):
    assert told in problems_of(exercise)


def load(seeds):
    X = seeds.rng("rows").normal(size=(200, 2))
    return Dataset(X[:100], X[:100, 0] > 0, X[100:], X[100:, 0] > 0)


def baseline(X_train, y_train, X_test):
    return X_test.sum(axis=1) > 0


RENAMED = "def f(v):\n    d = v - v.mean()  # centre\n    return (d ** 2).sum()/(len(v) - 1)\n"
WITH_DATA = {"load": load, "reference": baseline, "metric": metrics.accuracy}


@pytest.mark.parametrize(
    ("parts", "file"),
    [
        ({"notebook": f"# %%\n{RENAMED}", **WITH_DATA}, "baseline.ipynb"),
        ({"notebook": "# %%\ndef spread(x):\n    return np.cov(x)\n", **WITH_DATA}, "baseline.ipynb"),
        ({"task": f"A hint:\n\n```\n{RENAMED.replace('  # centre', '')}```"}, "README.html"),
    ],
)
def test_check_finds_a_solution_in_the_handout(parts, file):
    told = problems_of(Exercise(spread, numbers), **parts)
    assert f"error: The handout's {file} contains a solution of spread." in told


def test_a_check_is_published_with_its_helpers_whatever_its_annotations():
    def near(a, b):
        return abs(a - b) < 1e-9

    def check(got: float, expected: float, x: Numbers) -> bool:
        return near(got, expected)

    assert problems_of(Exercise(spread, numbers, compare=Accepts(check))) == ""


def test_a_check_that_would_publish_the_solution_is_refused():
    exercise = Exercise(spread, numbers, compare=Accepts(lambda got, expected, x: got == spread(x)))
    with pytest.raises(GraderError, match=r"cannot go into the handout.*shares spread with a solution"):
        draft_of(exercise)


@pytest.mark.parametrize(
    ("exercise", "told"),
    [
        (Exercise(spread, lambda rng, size: (len,)), "`cases` draws an object of the type builtin_function"),
        (Exercise(spread, lambda rng: 0), "`cases` fails for size 1: TypeError"),
        (
            Exercise(spread, lambda rng, size: [1.0]),
            "on a case of size 1, the solution raises AttributeError",
        ),
        (Exercise(spread, lambda rng, size: rng.normal(size=90_000)), "takes more than 200 kB"),
        (Exercise(spread, numbers, compare=(UpToSign(),) * 2), "has the parts [0, 1], but the answer is a"),
    ],
)
def test_cases_that_cannot_be_frozen_name_their_cause(exercise, told):
    with pytest.raises(GraderError, match=re.escape(told)):
        draft_of(exercise)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"forbid": "sklearn"}, "list of names"),
        ({"forbid": ["scikit-learn"]}, "as in an import"),
        ({"compare": UpToSign}, "Write UpToSign()"),
        ({"mistakes": [np.var]}, "needs names"),
        ({"weight": 0}, "above 0"),
    ],
)
def test_a_slip_in_the_declaration_is_refused_at_once(options, told):
    with pytest.raises(TypeError, match=re.escape(told)):
        Exercise(spread, numbers, **options)


def test_two_exercises_cannot_share_a_name():
    with pytest.raises(TypeError, match="Two exercises are named spread"):
        Challenge("hw", exercises=[Exercise(spread, numbers)] * 2)


def test_the_secret_decides_the_cases_and_the_handout_has_no_hidden_one():
    first, again, other = (draft_of(Exercise(spread, numbers), secret) for secret in (b"a", b"a", b"b"))
    handout = b"".join(first.files.values()).decode()
    (frozen,) = first.exercises.exercises
    assert first.exercises.private == again.exercises.private
    assert not {c.expected for c in frozen.hidden} & {c.expected for c in other.exercises.exercises[0].hidden}
    assert all(case.inputs[0]["array"][2] in handout for case in frozen.shown)
    assert not any(case.inputs[0]["array"][2] in handout for case in frozen.hidden)
    assert "centred" not in handout


def test_no_input_is_both_shown_and_hidden_where_there_are_few():
    frozen = draw_cases(Exercise(is_large, lambda rng, size: [int(rng.integers(90, 110))]), Seeds(b"a"))
    inputs = [json.dumps(case.inputs) for case in (*frozen.shown, *frozen.hidden)]
    assert len(inputs) == len(set(inputs)) == 20


def test_a_rare_mistake_gets_cases_of_its_own_and_is_named():
    def rarely_wrong(x):
        return spread(x) + (x[0] > 1.9)

    exercise = Exercise(spread, numbers, mistakes={"Rare": rarely_wrong, "By n": np.var})
    result = try_solution(exercise, rarely_wrong)
    assert (result.state, result.mistake) == ("partial", "Rare")
    assert 0.25 <= result.points < 0.5
    assert result.feedback.got is not None
    assert try_solution(exercise, np.std).mistake is None


def test_a_guess_earns_nothing_where_it_is_often_right():
    def clip(x):
        return max(x, -0.7)

    exercise = Exercise(clip, lambda rng, size: rng.normal())
    assert try_solution(exercise, lambda x: x).points == 0


def test_a_failing_case_can_be_pasted_into_python():
    class Scaled:
        def __init__(self, factor=2): ...
        def fit(self, X, options):
            self.total = X.sum() * options["weights"][0].sum()

        def predict(self, X):
            return float(self.total + X.sum())

    def draw(rng, size):
        return 3, rng.normal(size=(2, 2)), {"weights": (rng.normal(size=(2, 2)),)}, np.zeros((0, 2))

    feedback, names = try_solution(Exercise(Scaled, draw), None).feedback, {"np": np, "Scaled": Scaled}
    *lines, last = feedback.call.splitlines()
    exec("\n".join(lines), names)
    assert repr(eval(last, names)) == feedback.expected


def test_a_stub_has_the_signature_and_the_docstring_and_no_body():
    def odd(x: np.ndarray, /, eps=np.inf, *, names=("a",)) -> float:
        r"""Return $\nu$, the "odd one" """
        return "the body"

    names = {}
    exec(stubs([Exercise(odd, numbers)]), names)
    assert names["odd"].__doc__.strip() == odd.__doc__.strip()
    assert names["odd"].__defaults__ == (np.inf,)
    assert names["odd"].__kwdefaults__ == {"names": ("a",)}
    with pytest.raises(NotImplementedError):
        names["odd"](1)
