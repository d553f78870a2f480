"""The checkers stand alone, so here they meet the library and their own edge cases."""

from itertools import product

import numpy as np
import pytest

import grader.reference as ref
from grader import GraderError
from grader.quiz.checkers import verify


def accepts(checker, answer, **data):
    return verify(f"{checker}/1", answer, data) is None


def test_geometry_agrees_with_the_library_on_crowded_grids():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(150):
        points = rng.integers(0, 5, (4, 2)).tolist()
        shattered = ref.Rectangles().shatters(points)
        assert accepts("rectangles-shatter", points[2:], given=points[:2]) == shattered
        signs = rng.choice([-1, 1], 4).tolist()
        realised = ref.HalfSpaces().realises(points, signs)
        assert accepts("no-half-plane", signs, points=points) != realised
        assert accepts("radon-partition", [0, 3], points=points) == ref.is_radon_partition(points, [0, 3])
        verdicts |= {("shattered", shattered), ("realised", realised)}
    assert len(verdicts) == 4


def test_sign_changes_agree_with_the_library():
    positions = [3, -1, 7, 0, 5]
    for signs in product([-1, 1], repeat=5):
        realised = ref.PolynomialSigns(2).realises(positions, signs)
        assert accepts("many-sign-changes", list(signs), positions=positions, more_than=2) != realised


def test_every_cut_of_least_ncut_counts():
    ring = np.roll(np.eye(6), 1, axis=0)
    data = {"edges": np.argwhere(ring).tolist(), "least": ref.least_ncut(ring + ring.T)[1]}
    sides = [np.flatnonzero(code >> np.arange(6) & 1).tolist() for code in range(1, 63)]
    accepted = [side for side in sides if accepts("least-ncut", side, **data)]
    assert accepted == [[0, 1, 2], [1, 2, 3], [2, 3, 4], [0, 1, 5], [0, 4, 5], [3, 4, 5]]


LINE = {"points": [[0, 0], [3, 0]], "signs": [-1, 1], "margin": 0.7}
BOX = {"points": [[1, 1], [2, 2], [3, 1]], "signs": [1, 1, -1]}
NEAR = {"points": [[0, 0], [2, 0], [3, 0], [9, 0]], "signs": [1, -1, -1, 1], "k": 3}
OBLONG = {"points": [[0, 0], [6, 0], [0, 2], [6, 2]], "least": 4}
RAMP = {"points": [[0, 1], [1, 1], [2, 3]], "tolerance": 0.01}


@pytest.mark.parametrize(
    ("checker", "data", "right", "wrong"),
    [
        (
            "separating-line",
            LINE,
            [[1, 0, -0.7], [0.1, 0, -0.23], [1e300, 0, -1e300]],
            [[1, 0, -0.69], [0, 0, 0], [-1, 0, 1]],
        ),
        ("consistent-rectangle", BOX, [[1, 2, 1, 2], [-5, 2.9, 0, 9]], [[1, 3, 1, 2], [2, 1, 1, 2]]),
        ("same-subset", {"subset": [0, 2]}, [[0, 2]], [[0], [0, 1, 2]]),
        ("close-numbers", {"values": [0.3], "tolerance": 0.01}, [[0.29], [0.31]], [[0.311]]),
        (
            "same-direction",
            {"direction": [0.6, 0.8], "degrees": 1},
            [[-3, -4], [3e-200, 4e-200]],
            [[0, 0], [4, 3]],
        ),
        ("negative-form", {"matrix": [[1, 2], [2, 1]]}, [[1, -1], [1e-200, -1e-200]], [[0, 0], [1, 1]]),
        ("neighbours-disagree", NEAR, [[[0, 0]], [[0.9, 50]]], [[[1, 0]], [[2, 0]]]),
        ("poor-lloyd-fixed-point", OBLONG, [[0, 1], [2, 3]], [[0, 2], [0]]),
        ("relu-interpolates", RAMP, [[1, 2, 1], [1, 4, 1.5], [1.01, 2, 1]], [[1, 2, 0], [1, 1e308, -1e308]]),
    ],
)
def test_any_right_answer_counts_and_no_other(checker, data, right, wrong):
    assert all(accepts(checker, answer, **data) for answer in right)
    assert not any(accepts(checker, answer, **data) for answer in wrong)


def test_a_checker_from_a_newer_version_is_refused():
    with pytest.raises(GraderError, match="Upgrade"):
        verify("least-ncut/99", [0], {})
