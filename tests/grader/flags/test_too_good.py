import numpy as np
import pytest

from grader import metrics


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.f1, metrics.adjusted_rand])
def test_only_a_clear_lead_over_the_rule_is_flagged(flags_of, metric):
    rng = np.random.default_rng(0)
    rule = rng.integers(2, size=1000)
    truth = rule ^ (rng.random(1000) < 0.1)
    lucky = rule.copy()
    lucky[np.flatnonzero(truth != rule)[:3]] ^= 1
    teams = {
        "leak": (truth, None),
        "lucky": (lucky, None),
        "rule": (rule, None),
        "poor": (1 - rule // 2, None),
    }
    flags = flags_of(teams, truth, 0 * rule, metric, ideal=rule)
    assert {key: flag.kind for key, (flag,) in flags.items()} == {"leak": "too-good"}
    assert "leak" not in flags_of(teams, truth, 0 * rule, metric)


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.adjusted_rand])
@pytest.mark.parametrize(("mistakes", "flagged"), [(7, {"leak"}), (6, set())])
def test_a_spoilt_leak_beside_a_nearly_perfect_rule(flags_of, metric, mistakes, flagged):
    truth = np.arange(1000) % 2
    rule, leak, lucky = (truth.copy() for _ in range(3))
    rule[np.arange(mistakes) * 7] ^= 1
    leak[[500, 601, 702, 803]] ^= 1
    lucky[[0, 550, 651, 752]] ^= 1
    teams = {"leak": (leak, None), "lucky": (lucky, None), "one group": (0 * truth, None)}
    assert set(flags_of(teams, truth, 0 * truth, metric, ideal=rule)) == flagged


def test_an_error_can_be_too_small(flags_of):
    rng = np.random.default_rng(0)
    rule, noise, own = rng.normal(size=(3, 500))
    teams = {"leak": (rule + noise / 4, None), "honest": (rule + own / 20, None)}
    flags = flags_of(teams, rule + noise, 0 * rule, metrics.rmse, ideal=rule)
    assert set(flags) == {"leak"}
    assert flags["leak"][0].evidence[0].rows[1][1] == pytest.approx(np.sqrt(np.mean(noise**2)))
