"""Each challenge here is sound, or broken in one way that exactly one check must find."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from grader import Challenge, Choice, Dataset, Formula, Layout, Metric, Number, Seeds, metrics
from grader.authoring.checks import CHECKS, EXERCISE_CHECKS, FOLDER_CHECKS, CheckContext, check_draft
from grader.authoring.draft import prepare
from grader.registry import Registry

SEEDS = Seeds(bytes(32)).child("checks")
NAMES = np.array(["ant", "bee", "cat"])
(
    REPEATABLE,
    SECRET,
    COLUMNS,
    ORDER,
    REPEATS,
    LEARNS,
    MARK,
    SIZE,
    PRIVATE,
    DIAGNOSTICS,
    PUBLISHED,
    QUIZ,
    IDEA,
) = (title for title in CHECKS if title not in FOLDER_CHECKS | EXERCISE_CHECKS)


def sample(seeds, rows=1500):
    rng = seeds.rng("sample")
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return X, (X.a + X.b + rng.normal(0, 0.3, rows)).to_numpy()


def classes_from(values):
    return NAMES[np.digitize(values, [-0.6, 0.6])]


def guess_class(X_train, y_train, X_test):
    return np.select([X_test.a < -0.6, X_test.a < 0.6], ["ant", "bee"], "cat")


def guess_value(X_train, y_train, X_test):
    return X_test.a


def challenge(*, values=False, columns=None, change=None, rows=1500, id_column=None, **fields):
    def load(seeds):
        X, y = sample(seeds, rows)
        y = y if values else classes_from(y)
        X = X.assign(**columns(pd.Series(y), seeds.rng("more"))) if columns else X
        data = Dataset.split(X, y, seeds, test_share=0.5, id_column=id_column)
        return change(data) if change else data

    solution, metric = (guess_value, metrics.rmse) if values else (guess_class, metrics.accuracy)
    return replace(Challenge("sample", load, solution, metric), **fields)


def findings(challenge, seeds=SEEDS):
    context = CheckContext(prepare(challenge, seeds, Registry()), seeds)
    return [(name, problem) for name, check in CHECKS.items() for problem in check(context)]


def errors(challenge, seeds=SEEDS):
    return [problem for _, problem in findings(challenge, seeds) if problem.severity == "error"]


def assert_only(challenge, check, severity, words):
    found = findings(challenge)
    found = [(name, p) for name, p in found if severity == "warning" or p.severity == "error"]
    assert {(name, problem.severity) for name, problem in found} == {(check, severity)}
    assert any(words in problem.message for _, problem in found)
    assert not any(f"'{name}'" in str(problem) for name in NAMES for _, problem in found)


def reordered(order):
    def change(data):
        rows = order(data)
        return replace(data, X_test=data.X_test.iloc[rows], y_test=data.y_test[rows])

    return change


def by_label(data):
    return np.argsort(data.y_test, kind="stable")


def in_turn(data):
    return np.ravel(list(zip(*(np.flatnonzero(data.y_test == name) for name in NAMES), strict=False)))


def mostly_by_label(data):
    order = by_label(data)
    order[::10] = order[::10][::-1].copy()
    return order


def number(y):
    return np.searchsorted(NAMES, y)


@pytest.mark.parametrize("values", [False, True])
def test_a_sound_challenge_has_no_findings(values):
    assert findings(challenge(values=values)) == []


def test_the_checks_load_the_data_twice_and_never_refit():
    calls, sound = [], challenge()
    counted = replace(
        sound,
        load=lambda seeds: calls.append("load") or sound.load(seeds),
        reference=lambda *data: calls.append("fit") or guess_class(*data),
    )
    draft = prepare(counted, SEEDS, Registry())
    calls.clear()
    check_draft(draft, SEEDS, Registry())
    assert calls == ["load", "load"]


def test_data_that_changes_under_one_secret():
    counter = itertools.count()
    drifting = challenge(change=lambda data: replace(data, X_train=data.X_train + next(counter)))
    assert_only(drifting, REPEATABLE, "error", "X_train changes")


def test_labels_that_ignore_the_secret():
    data = challenge().load(SEEDS)
    constant = challenge(load=lambda _: data)
    assert_only(constant, SECRET, "error", "same hidden labels")
    assert findings(replace(constant, fixed_data=True)) == []


def test_a_few_rare_labels_can_agree_or_huddle_by_chance():
    def rare(rows):
        return lambda data: replace(data, y_test=np.where(np.isin(np.arange(100), rows), "bee", "ant"))

    assert SECRET not in dict(findings(challenge(rows=200, change=rare([40]))))
    assert ORDER not in dict(findings(challenge(rows=200, change=rare([40, 41, 42, 43, 70]))))


def test_test_rows_that_the_secret_only_shuffles():
    data = challenge().load(SEEDS)

    def load(seeds):
        return reordered(lambda _: seeds.rng("order").permutation(750))(data)

    assert_only(challenge(load=load), SECRET, "warning", "another order")


CLASS_COPIES = {
    "itself": lambda y, rng: {"hint": y},
    "other words": lambda y, rng: {"hint": y.map({"ant": "z", "bee": "x", "cat": "y"})},
    "other numbers": lambda y, rng: {"hint": y.map({"ant": 7, "bee": -1, "cat": 3})},
    "a category": lambda y, rng: {"hint": y.str.upper().astype("category")},
    "a gap for a class": lambda y, rng: {"hint": y.map({"ant": 1.0, "bee": 2.0})},
    "with gaps": lambda y, rng: {"hint": y.where(rng.random(len(y)) < 0.7)},
    "with a trace of noise": lambda y, rng: {"hint": number(y) + rng.normal(0, 0.01, len(y))},
    "one-hot": lambda y, rng: {f"hint{n}": (y == name).astype(int) for n, name in enumerate(NAMES)},
    "one-hot less one": lambda y, rng: {f"hint{n}": y == name for n, name in enumerate(NAMES[1:])},
}
VALUE_COPIES = {
    "itself": lambda y, rng: {"hint": y},
    "another unit": lambda y, rng: {"hint": 32 - 1.8 * y},
    "exponential": lambda y, rng: {"hint": np.exp(3 * y)},
    "rounded": lambda y, rng: {"hint": y.round(1)},
    "as text": lambda y, rng: {"hint": y.map("{:.3f} kg".format)},
    "with gaps": lambda y, rng: {"hint": y.where(rng.random(len(y)) < 0.5)},
}


@pytest.mark.parametrize("coding", CLASS_COPIES)
def test_a_copy_of_the_classes(coding):
    assert_only(challenge(columns=CLASS_COPIES[coding]), COLUMNS, "error", "'hint")


@pytest.mark.parametrize("coding", VALUE_COPIES)
def test_a_copy_of_the_values(coding):
    assert_only(challenge(values=True, columns=VALUE_COPIES[coding]), COLUMNS, "error", "'hint'")


def test_a_handful_of_rows_shows_only_an_exact_copy():
    def verdict(columns):
        return dict(findings(challenge(values=True, rows=24, columns=columns)))[COLUMNS].severity

    assert verdict(VALUE_COPIES["another unit"]) == "error"
    assert verdict(VALUE_COPIES["rounded"]) == "warning"


def test_a_label_in_one_pixel():
    def load(seeds):
        images = seeds.rng("images").integers(3, size=(600, 6, 6), dtype=np.uint8)
        labels = (images[:, 0, :].sum(axis=1) > 6).astype(int)
        images[:, 5, 5] = 2 * labels
        return Dataset.split(images, labels, seeds)

    def solve(X_train, y_train, X_test):
        return (X_test[:, 0, :4].sum(axis=1) > 4).astype(int)

    layout = Layout("train.npy", "test.npy", "labels.csv")
    assert_only(Challenge("pixels", load, solve, metrics.accuracy, layout=layout), COLUMNS, "error", "'x36'")


@pytest.mark.parametrize(
    "honest",
    [
        challenge(columns=lambda y, rng: {"constant": 2}, layout=Layout(placeholder=-1)),
        challenge(columns=lambda y, rng: {"wings": y == "bee"}),
        challenge(columns=lambda y, rng: {"size": number(y) + rng.normal(0, 0.25, len(y))}),
        challenge(columns=lambda y, rng: {"name": [f"n{n:x}" for n in rng.integers(2**40, size=len(y))]}),
        challenge(values=True, columns=lambda y, rng: {"estimate": y + rng.normal(0, 0.1, len(y))}),
    ],
)
def test_a_placeholder_or_a_strong_input_is_no_leak(honest):
    assert findings(honest) == []


def test_inputs_that_give_the_target_away_are_a_warning():
    apart = challenge(columns=lambda y, rng: {"size": number(y) + rng.uniform(0, 0.9, len(y))})
    assert_only(apart, COLUMNS, "warning", "'size' alone")

    def parts(y, rng):
        return {"one": (one := rng.normal(size=len(y))), "other": y - one}

    assert_only(challenge(values=True, columns=parts), COLUMNS, "warning", "weighted sum")


@pytest.mark.parametrize("order", [by_label, in_turn, mostly_by_label])
def test_classes_in_the_row_order(order):
    assert_only(challenge(change=reordered(order)), ORDER, "error", "order of the test rows")


def test_values_in_the_row_order():
    assert_only(challenge(values=True, change=reordered(by_label)), ORDER, "error", "order of the test rows")


def test_given_rows_may_resemble_their_neighbours_but_not_be_sorted():
    assert_only(challenge(change=reordered(mostly_by_label), fixed_data=True), ORDER, "warning", "order")
    assert_only(challenge(change=reordered(by_label), fixed_data=True), ORDER, "error", "order")


IDS = {
    "sorted before the split": lambda y: y.rank(method="first").astype(int),
    "as text": lambda y: y.rank(method="first").astype(int).astype(str),
    "with a prefix": lambda y: y + y.index.astype(str),
    "with a suffix": lambda y: y.index.astype(str) + "-" + y.str[0],
    "as a remainder": lambda y: 3 * y.index + number(y),
}


@pytest.mark.parametrize("form", IDS)
def test_labels_in_the_ids(form):
    broken = challenge(columns=lambda y, rng: {"id": IDS[form](y)}, id_column="id")
    assert_only(broken, ORDER, "error", "ids in 'id'")


def test_labels_in_an_id_that_is_not_declared():
    broken = challenge(columns=lambda y, rng: {"No": IDS["sorted before the split"](y)})
    assert_only(broken, ORDER, "error", "ids in 'No'")


ODD_COLUMNS = {
    "dates": lambda n, rng: pd.Timestamp("2020", tz="UTC") + pd.to_timedelta(rng.integers(999, size=n), "D"),
    "dates with gaps": lambda n, rng: pd.Series(rng.integers(9, size=n).astype("M8[D]")).shift(),
    "nullable": lambda n, rng: pd.Series(rng.integers(9999, size=n), dtype="Int64").shift(),
    "nullable flags": lambda n, rng: pd.Series(rng.random(n) < 0.5, dtype="boolean").shift(),
    "categories": lambda n, rng: pd.cut(rng.random(n), 4),
    "mixed": lambda n, rng: rng.choice(np.array([1, 2.5, "x", None], dtype=object), n),
    "empty": lambda n, rng: np.full(n, np.nan),
    "huge": lambda n, rng: rng.choice([np.inf, 1e300, -1e300, 0], n),
    "one rare flag": lambda n, rng: np.arange(n) % 700 == 0,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [False, True])
def test_odd_columns_are_no_findings(values):
    def columns(y, rng):
        return {name: draw(len(y), rng) for name, draw in ODD_COLUMNS.items()}

    assert findings(challenge(values=values, columns=columns)) == []


@pytest.mark.parametrize(("scale", "offset"), [(1e-7, 0), (1, 1e9)])
def test_the_targets_unit_does_not_matter(scale, offset):
    def change(data):
        return replace(data, y_train=data.y_train * scale + offset, y_test=data.y_test * scale + offset)

    def solve(X_train, y_train, X_test):
        return X_test.a * y_train.std() / 1.4 + y_train.mean()

    assert findings(challenge(values=True, change=change, reference=solve)) == []


def test_plain_ids_are_fine():
    assert findings(challenge(columns=lambda y, rng: {"id": y.index}, id_column="id")) == []


@pytest.mark.parametrize("growth", ["trend", "total"])
@pytest.mark.parametrize("clock", ["number", "date"])
def test_a_split_by_time_is_no_leak(growth, clock):
    def load(seeds):
        X, y = sample(seeds, 600)
        y = y + np.arange(600) / 10 if growth == "trend" else np.cumsum(np.abs(y))
        days = np.arange(600) if clock == "number" else pd.date_range("2020-01-01", periods=600).astype(str)
        X = X.assign(day=days, id=np.arange(600))
        return Dataset(X[:400], y[:400], X[400:], y[400:], id_column="id")

    def last(X_train, y_train, X_test):
        return y_train[-1] + np.arange(len(X_test)) * (y_train[-1] - y_train[0]) / len(y_train)

    assert errors(Challenge("series", load, last, metrics.rmse, fixed_data=True)) == []


@pytest.mark.parametrize("count", [30, 750])
def test_test_rows_from_training(count):
    def change(data):
        X, y = pd.concat([data.X_train, data.X_test[:count]]), np.r_[data.y_train, data.y_test[:count]]
        return replace(data, X_train=X, y_train=y)

    assert_only(challenge(change=change), REPEATS, "error", f"{count} of the 750 test rows")


def test_duplicates_on_both_sides_are_a_warning():
    def load(seeds):
        X, y = sample(seeds)
        return Dataset.split(pd.concat([X, X[:300]]), classes_from(np.r_[y, y[:300]]), seeds, test_share=0.5)

    assert_only(challenge(load=load), REPEATS, "warning", "also among the training rows")


def test_rows_of_few_values_meet_by_chance():
    def coarse(data):
        return replace(data, X_train=data.X_train.round(), X_test=data.X_test.round())

    assert findings(challenge(change=coarse)) == []


@pytest.mark.parametrize("secret", range(8))
def test_iris_is_odd_but_sound(secret):
    def load(seeds):
        return Dataset.split(*load_iris(return_X_y=True), seeds)

    stump = DecisionTreeClassifier(max_depth=1, random_state=0)
    assert errors(Challenge("iris", load, stump, metrics.accuracy), SEEDS.child(str(secret))) == []


def test_a_mark_that_a_constant_reaches():
    def lopsided(data):
        return replace(data, y_test=np.where(data.y_test == "cat", "ant", data.y_test))

    assert_only(challenge(change=lopsided), MARK, "error", "same answer for every row")
    biased = challenge(values=True, reference=lambda X, y, X_test: X_test.a + 1.2)
    assert_only(biased, MARK, "error", "same answer for every row")


def test_a_mark_that_random_predictions_reach():
    def mostly_bees(X_train, y_train, X_test):
        return np.where(X_test.a > 1.5, "ant", "bee")

    weak = challenge(reference=mostly_bees, metric=metrics.f1_macro)
    assert_only(weak, MARK, "error", "Random predictions beat")


def test_a_mark_that_nobody_reaches():
    assert_only(challenge(margin=0.5), MARK, "error", "Nobody can pass: perfect")

    def with_rule(data):
        return replace(data, y_ideal=classes_from(data.X_test.a + data.X_test.b))

    assert findings(challenge(change=with_rule)) == []
    assert_only(challenge(change=with_rule, margin=0.35), MARK, "error", "the hidden rule scores")


@pytest.mark.parametrize(("values", "metric"), [(False, metrics.accuracy), (True, metrics.rmse)])
def test_a_metric_the_wrong_way_round(values, metric):
    wrong = replace(metric, higher_is_better=not metric.higher_is_better)
    assert_only(
        challenge(values=values, metric=wrong), MARK, "error", "Perfect predictions do not score best"
    )


def test_a_metric_may_be_undefined_for_a_constant():
    def pearson(truth, predictions):
        return np.corrcoef(truth, predictions)[0, 1]

    metric = Metric("pearson", pearson, higher_is_better=True, takes="values", resample=False)
    assert findings(challenge(values=True, metric=metric, margin=0.01)) == []


def test_a_small_test_set_says_what_it_resolves():
    small = challenge(rows=200)
    accuracy = prepare(small, SEEDS, Registry()).baseline
    difference = 1.96 * np.sqrt(2 * accuracy * (1 - accuracy) / 99)
    assert_only(small, SIZE, "warning", f"differs by about {difference:.2g}")


def test_the_secret_in_the_task():
    assert_only(
        challenge(task=f"Seed: {SEEDS.secret.hex()}"), PRIVATE, "error", "README.html contains the secret"
    )


@pytest.mark.parametrize("values", [False, True])
def test_labels_in_the_task_or_the_notebook(values):
    labels = challenge(values=values).load(SEEDS).y_test
    table = pd.Series(labels).to_csv(float_format="%.6f")
    assert_only(
        challenge(values=values, task=table), PRIVATE, "error", "README.html contains the hidden labels"
    )
    cell = f"# %%\nanswers = {labels.tolist()}"
    assert_only(challenge(values=values, notebook=cell), PRIVATE, "error", "ipynb contains the hidden labels")


def test_the_generator_in_the_notebook():
    assert_only(challenge(notebook=Path(__file__)), PRIVATE, "error", "source of the data's generator")


def test_quiz_keys_in_the_notebook():
    quiz = [Choice("Raising k lowers the …", right="variance", wrong=["bias"])]
    keys = prepare(challenge(quiz=quiz), SEEDS, Registry()).quiz.keys
    assert findings(challenge(quiz=quiz)) == []
    assert_only(challenge(quiz=quiz, notebook=json.dumps(keys)), PRIVATE, "error", "key to quiz question q1")


def test_a_worked_solution_in_the_task():
    worked = "More neighbours average more labels, and so *one* noisy label changes the vote less often."
    quiz = [Choice("Raising k lowers the …", right="variance", wrong=["bias"], solution=worked)]
    assert_only(challenge(quiz=quiz, task=worked), PRIVATE, "error", "worked solution of quiz question q1")


def test_a_solution_that_cannot_be_shown():
    def sharing(X_train, y_train, X_test):
        return classes_from(X_test.a)

    assert_only(challenge(reference=sharing), PUBLISHED, "warning", "shares classes_from")


def test_a_quiz_key_that_its_checker_rejects():
    wrong = Formula("Twice $m$?", "3*m", {"m": (1, 9)}, function=lambda m: 2 * m)
    assert_only(challenge(quiz=[wrong]), QUIZ, "error", "its own answer")


def test_a_quiz_whose_tolerance_lets_a_mistake_through():
    loose = Number("Labellings of 200 points by thresholds?", 201, mistakes={"Left out one": 200})
    assert_only(challenge(quiz=[loose]), IDEA, "error", "'Left out one' gets full marks")
