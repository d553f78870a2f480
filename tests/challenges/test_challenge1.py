import math

import numpy as np
import pytest
from grader.challenges.challenge1.machine import Machine, load
from grader.challenges.challenge1.solution import bound, solve

from grader import Seeds


@pytest.fixture(scope="module")
def data():
    return load(Seeds(b"machine"))


def test_the_readings_look_like_the_lectures(data):
    readings = data.X_train
    clean = readings[readings.min(axis=1) >= 0]
    assert readings.shape == data.X_test.shape == (2000, 99)
    assert readings.columns[0] == "Blue Switch On" and readings.columns.is_unique
    assert 0 < len(readings) - len(clean) < 20
    assert np.sum(clean.nunique() == 2) == 12
    assert np.sum((clean.min() >= 0.4) & (clean.max() <= 1)) == 85
    assert readings["Blue Switch On"].mean() == pytest.approx(0.83, abs=0.03)
    assert data.y_train.mean() == pytest.approx(0.32, abs=0.04)


def test_it_never_runs_with_the_switch_off(data):
    assert not data.y_train[data.X_train["Blue Switch On"] == 0].any()
    assert not data.y_test[data.X_test["Blue Switch On"] == 0].any()


def test_only_the_right_secrets_rule_predicts_it(data):
    assert 0.97 < np.mean(data.y_ideal == data.y_test) < 1
    guessed = Machine.draw(Seeds(b"a guess").rng("rule")).runs(data.X_test.to_numpy())
    assert np.mean(guessed == data.y_test) < np.mean(data.y_test == 0)


def test_the_bound_counts_the_choice_of_readings_and_holds(data):
    result = bound(data, solve(data.X_train, data.y_train, data.X_test))
    gap = math.sqrt((math.log(98 * 97 / 2 * 100) + math.log(40)) / 4000)
    assert result.bound == pytest.approx(result.training_error + gap)
    assert 0.2 < result.test_error < result.bound < 0.35
