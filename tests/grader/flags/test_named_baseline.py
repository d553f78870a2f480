import numpy as np
import pytest

TRUTH = np.arange(600) % 2
STRONG, OTHER, WEAK = (TRUTH ^ (np.arange(600) // count == 1) for count in (10, 11, 150))


@pytest.mark.parametrize(
    ("origin", "strong", "flagged"),
    [("built-in", STRONG, {"copy"}), ("built-in", TRUTH, set()), ("challenges/own.py", STRONG, set())],
)
def test_only_the_predictions_of_shipped_code_are_flagged(flags_of, origin, strong, flagged):
    teams = {"copy": (strong, None), "own": (OTHER, None)}
    assert set(flags_of(teams, TRUTH, WEAK, origin=origin, named_predictions={"strong": strong})) == flagged
