from dataclasses import replace

import numpy as np
import pytest

from grader import metrics

TRUTH = np.arange(1500) % 3
FOREST, LINEAR = "m = RandomForestClassifier()", "m = LogisticRegression()"


def spoilt(labels, share, seed):
    rng = np.random.default_rng(seed)
    return (labels + (rng.random(len(labels)) < share) * rng.integers(1, 3, len(labels))) % 3


def noisy(values, size, seed):
    return values + np.random.default_rng(seed).normal(0, size, values.shape)


PUBLISHED, MODEL = spoilt(TRUTH, 0.2, 0), spoilt(TRUTH, 0.1, 1)
OTHERS = {f"other {n}": (spoilt(TRUTH, 0.1, 10 + n), None) for n in range(6)}


@pytest.fixture
def among_others(flags_of):
    return lambda **teams: flags_of(teams | OTHERS, TRUTH, PUBLISHED, classes=(0, 1, 2))


@pytest.mark.parametrize("cover", [None, LINEAR, "print(1)", "# RandomForest\nx = 'RandomForest'"])
def test_a_copy_with_changed_labels_is_flagged_with_its_source(among_others, cover):
    copy = spoilt(MODEL, 0.02, 2)
    flags = among_others(source=(MODEL, FOREST), copier=(copy, cover))
    assert set(flags) == {"source", "copier"}
    (flag,) = flags["copier"]
    assert "nearly the same mistakes as source" in flag.message
    same = np.sum((copy == MODEL) & (copy != TRUTH))
    assert flag.evidence[0].rows[0] == ("source", same, np.sum(copy != MODEL), "a forest")


@pytest.mark.parametrize(
    ("one", "other", "flagged"),
    [
        ("KNeighborsClassifier(5)", "def my_knn(x): pass", False),
        (LINEAR, {"fit.R": b"m <- glm(y ~ .)"}, False),
        ("MLPClassifier(random_state=42)", "SEED = 42\nMLPClassifier(random_state=SEED)", False),
        ("KMeans(6)", "GaussianMixture(6)", True),
        ("MLPClassifier(random_state=42)", "MLPClassifier(random_state=1)", True),
        ("MLPClassifier()", "m = MLPClassifier()", True),
        ("make_pipeline(PCA(9), SVC())", "make_pipeline(PCA(9), LinearSVC())", True),
    ],
)
def test_what_explains_identical_predictions(among_others, one, other, flagged):
    assert bool(among_others(a=(MODEL, one), b=(MODEL, other))) == flagged


def test_what_is_left_of_the_starter_explains_only_where_nothing_was_added(flags_of):
    starter = b'{"cells": [{"cell_type": "code", "source": "m = KNNClassifier(k=1)"}]}'
    for added, flagged in (LINEAR, {"a", "b"}), ("X = X / 2", set()):
        teams = {"a": (MODEL, "KNeighborsClassifier()"), "b": (MODEL, f"m = KNNClassifier(k=1)\n{added}")}
        assert set(flags_of(teams, TRUTH, PUBLISHED, starter=starter)) == flagged


def test_a_copier_does_not_taint_the_users_of_a_library_model(among_others):
    crowd = {f"user {n}": (MODEL, FOREST) for n in range(8)}
    assert set(among_others(**crowd, copier=(MODEL, None))) == {"copier"}


@pytest.mark.parametrize(("forests", "linear", "flagged"), [(3, 2, 2), (2, 2, 0), (8, 3, 0)])
def test_a_pair_yields_to_a_larger_camp(among_others, forests, linear, flagged):
    teams = {f"forest {n}": (MODEL, FOREST) for n in range(forests)}
    teams |= {f"linear {n}": (MODEL, LINEAR) for n in range(linear)}
    assert set(among_others(**teams)) == {f"linear {n}" for n in range(flagged)}


@pytest.mark.parametrize(
    "shared",
    [PUBLISHED, spoilt(PUBLISHED, 0.005, 3), TRUTH, 0 * TRUTH, 0 * TRUTH + 2, spoilt(TRUTH, 0.005, 4)],
)
def test_what_anyone_can_reach_is_no_conspiracy(among_others, shared):
    assert not among_others(a=(shared, None), b=(shared, None))


def test_a_weak_model_is_told_by_what_it_gets_right(flags_of):
    truth = (TRUTH == 0).astype(int)
    weak, other = (truth * (np.random.default_rng(seed).random(len(truth)) < 0.3) for seed in (0, 1))
    teams = {f"good {n}": (spoilt(truth, 0.05, n) % 2, None) for n in range(5)}
    teams |= {"source": (weak, FOREST), "copier": (weak, None), "weak too": (other, None)}
    teams |= {f"guess {n}": (0 * truth, None) for n in range(2)}
    assert set(flags_of(teams, truth, spoilt(truth, 0.2, 9) % 2)) == {"source", "copier"}


def test_hundreds_of_identical_teams_are_one_group_in_any_order(flags_of):
    teams = {f"t{n:03}": (MODEL, None) for n in range(300)} | OTHERS
    flags = flags_of(teams, TRUTH, PUBLISHED)
    assert len(flags) == 300
    assert sum(bool(flag.evidence) for (flag,) in flags.values()) == 4
    assert "t000, t001, t002 and 296 more teams" in flags["t299"][0].message
    assert flags == flags_of(dict(reversed(teams.items())), TRUTH, PUBLISHED)


@pytest.mark.parametrize(
    ("metric", "truth", "right", "schema"),
    [
        (metrics.rmse, TRUTH + 1e6, TRUTH + 1e6, {}),
        (metrics.roc_auc, TRUTH % 2, TRUTH % 2, {"classes": (0, 1)}),
        (metrics.log_loss, TRUTH, np.eye(3)[TRUTH], {"classes": (0, 1, 2)}),
    ],
)
def test_a_noisy_copy_of_numbers(flags_of, metric, truth, right, schema):
    teams = {f"t{n}": (noisy(right, 0.2, n), None) for n in range(5)}
    teams["copier"] = noisy(teams["t0"][0], 0.02, 8), None
    teams |= {f"absurd {n}": (noisy(right, 1e300, n), None) for n in range(2)}
    teams |= {f"exact {n}": (noisy(right, 1e-6, 7), None) for n in range(2)}
    assert set(flags_of(teams, truth, noisy(right, 0.4, 9), metric, **schema)) == {"t0", "copier"}


def test_a_turned_and_scaled_embedding(flags_of):
    truth = noisy(np.zeros((500, 2)), 1, 20)
    teams = {f"t{n}": (noisy(truth, 0.3, n), None) for n in range(4)}
    teams["copier"] = teams["t0"][0] @ [[3, -4], [4, 3]] + 7, None
    metric = replace(metrics.rmse, resample=False)
    assert set(flags_of(teams, truth, noisy(truth, 1, 9), metric, width=2)) == {"t0", "copier"}


@pytest.mark.parametrize(("departure", "flagged"), [(0.005, {"a", "b"}), (0.0005, set())])
def test_a_copy_of_a_slight_variant_of_the_baseline_of(flags_of, departure, flagged):
    baseline = noisy(TRUTH, 1, 0)
    teams = dict.fromkeys("ab", (noisy(baseline, departure, 1), None))
    assert set(flags_of(teams, TRUTH * 1.0, baseline, metrics.rmse)) == flagged


def test_a_copy_that_tips_evenly_split_groups(flags_of):
    source = 2 * TRUTH + (np.random.default_rng(0).permutation(500).repeat(3) < 251)
    copy = source.copy()
    copy[np.flatnonzero(source % 2)[:9]] -= 1
    teams = OTHERS | {"source": (source, None), "copier": (copy, None)}
    assert set(flags_of(teams, TRUTH, PUBLISHED, metrics.adjusted_rand)) == {"source", "copier"}


def test_renumbered_groups(flags_of):
    teams = OTHERS | {"source": (MODEL, None), "copier": ((MODEL + 1) % 3, None)}
    teams |= {f"merger {n}": (TRUTH % 2, None) for n in range(2)}
    assert set(flags_of(teams, TRUTH, PUBLISHED, metrics.adjusted_rand)) == {"source", "copier"}
