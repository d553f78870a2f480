"""The built-in exercises accept every honest answer, and name the usual mistakes.

Set EXERCISE_SECRETS=100 to try more secrets.
"""

import os
import runpy
from functools import cache, lru_cache
from pathlib import Path

import pytest

from grader import Seeds
from grader.exercises.drawing import answers_of, draw_cases
from grader.exercises.judging import Judge
from grader.registry import Registry

ANSWERS = Path(__file__).with_name("answers")
CHALLENGES = Registry(None).challenges()
EXERCISES = {exercise.name: exercise for each in CHALLENGES.values() for exercise in each.exercises}
SECRETS = [f"secret {number}".encode() for number in range(int(os.environ.get("EXERCISE_SECRETS", 2)))]
# A slip in the plain answer, as a team would make it, and the start of its name.
SLIPS = {
    "standardise_curves": ("std(axis=1,", "std(axis=1, ddof=1,", "Divides the squared deviations by T - 1"),
    "confusion_counts": ('"FP": fp, "FN": fn', '"FP": fn, "FN": fp', "Swaps false"),
    "fourier_power": ("rfft", "fft", "Keeps the mirrored"),
    "RectangleLearner": ("= X)", " X)", "Leaves the border out"),
    "bayes_rule": ("1 - joint", "joint", "Returns the probability of being right"),
    "empirical_rademacher": ("signs @ values.T", "abs(signs @ values.T)", "Takes absolute values"),
    "finite_vc_dimension": ("itertools.combinations(range(n), d)", "[range(d)]", "Tries only the first"),
    "best_threshold": ("np.append(x.min() - 1, np.unique(x))", "np.sort(x)", "Never tries a threshold below"),
    "fit_polynomial": (", increasing=True", "", "Lists the highest power first"),
    "RidgeRegression": ("m * self.lam", "self.lam", "Adds lam to the sum"),
    "cross_validated_error": ("np.mean(errors)", "sum(errors)", "Adds up the folds"),
    "inverse_distance_mean": ("distances.min() == 0", "False", "Divides by zero"),
    "separating_hyperplane": ("<= 0", "< 0", "Never leaves w = 0"),
    "gaussian_gram": ("/ (2 * sigma**2)", "/ 2 * sigma**2", "Multiplies by sigma^2"),
    "NearestNeighbours": (": self.k]", "1 : self.k + 1]", "Skips the nearest"),
    "backpropagate": (" * H * (1 - H)", "", "Leaves the sigmoid's derivative out"),
    "boosting_round": ("weights[y != predicted].sum()", "np.mean(y != predicted)", "Counts the mistakes"),
    "lloyd_step": ("np.any(labels == j)", "True", "Takes the mean of no points"),
    "single_linkage": ("> k", ">= k", "Merges once too often"),
    "symmetric_laplacian": (" @ ", " * ", "Multiplies the matrices entry by entry"),
    "principal_components": ("(len(X) - 1)", "len(X)", "Divides by n"),
    "isometry_defect": ("after / before", "np.sqrt(after / before)", "Compares the distances, not"),
    "squared_diffusion_distances": ("linalg.matrix_power", "power", "Takes the power entry by entry"),
    "diffusion_coordinates": ("1 : p + 1", ":p", "Keeps the constant eigenvector"),
}


@cache
def answers(style):
    return runpy.run_path(str(ANSWERS / f"{style}.py"))


@lru_cache(maxsize=1)
def judge(name, secret):
    return Judge(draw_cases(EXERCISES[name], Seeds(secret)), EXERCISES[name].compare)


def verdict(name, solution, secret):
    frozen = judge(name, secret).exercise
    return judge(name, secret).verdict(frozen.hidden, answers_of(solution, frozen, frozen.hidden))


def test_each_challenge_has_four():
    assert [len(challenge.exercises) for challenge in CHALLENGES.values()] == [4] * 6
    assert len(EXERCISES) == 24


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("name", EXERCISES)
def test_accepts_other_solutions_and_names_its_mistakes(name, secret):
    for style in "plain", "other_methods", "by_libraries":
        found = verdict(name, answers(style)[name], secret)
        assert found.state == "right", (style, found.feedback)
    for mistake, solution in EXERCISES[name].mistakes.items():
        assert verdict(name, solution, secret).mistake == mistake
    right, wrong, mistake = SLIPS[name]
    assert str(verdict(name, plain_answer_with(name, right, wrong), secret).mistake).startswith(mistake)


def plain_answer_with(name, right, wrong):
    variables = {}
    exec((ANSWERS / "plain.py").read_text(encoding="utf-8").replace(right, wrong), variables)
    return variables[name]
