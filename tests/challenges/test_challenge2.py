import numpy as np
import pytest
from grader.challenges.challenge2 import interpolate
from grader.challenges.challenge2.flat import Flat, _nights, experiments
from scipy.integrate import solve_ivp

from grader import Seeds


@pytest.fixture(scope="module")
def flats():
    return [Flat.draw(Seeds(b"%d" % secret).rng("rule")) for secret in range(12)]


def test_each_flat_agrees_with_the_lecture_but_for_its_draught(flats):
    settings, measured = experiments()
    beds = [flat.observe(Seeds(b"nights"), 2000).ideal for flat in flats]
    for flat, bed in zip(flats, beds, strict=True):
        assert flat.room_temperature(settings) == pytest.approx(measured, abs=1.5)
        assert bed.mean() == pytest.approx(19.5, abs=0.4)
    assert np.mean(np.std(beds, axis=1)) == pytest.approx(3.9, abs=0.4)


def test_no_other_flat_nor_their_mean_is_as_good_as_the_baseline(flats):
    for flat in flats:
        train, test = flat.observe(Seeds(b"train"), 730), flat.observe(Seeds(b"test"), 1000)
        others = [other.bed_temperature(test.X.to_numpy()) for other in flats if other is not flat]
        best = min(np.std(guess - test.y) for guess in [*others, np.mean(others, axis=0)])
        assert best > np.std(interpolate(train.X, train.y, test.X) - test.y)


def test_the_nights_are_not_those_that_were_released_without_a_draught(flats):
    """Or `--replace` would keep the test file, and score the old hand-ins on other labels."""
    released_before = _nights(Seeds(b"test").rng("nights"), 20)
    assert not np.array_equal(flats[0].observe(Seeds(b"test"), 20).X, released_before)


def test_the_thermometer_errs_by_half_a_degree(flats):
    _, measured, ideal = flats[0].observe(Seeds(b"nights"), 2000)
    assert np.std(measured - ideal) == pytest.approx(0.5, abs=0.03)


def test_the_closed_form_solves_the_heat_flow_of_the_floor_plan():
    windows, radiators, valves, doors = [1, 2, 3, 4], [0.5, 0.6, 0.7, 0.8], [1, 1, 2, 1], [1.5, 2.5, 3.5]
    flat = Flat(np.log([*windows, *radiators, *valves, *doors, *[0.2] * 3, *[0.1] * 3, 40, 22]), np.zeros(16))

    def change(_, temperatures):
        bed, kitchen, lounge = temperatures
        door1, door2, door3 = 1.6 * (lounge - bed), 0.1 * (kitchen - bed), 3.6 * (lounge - kitchen)
        return [
            0.2 * (5 - bed) + 0.5 * (40 - bed) + door1 + door2,
            2.2 * (5 - kitchen) + 0.7 * 0.4**2 * (40 - kitchen) - door2 + door3,
            4.2 * (5 - lounge) - door1 - door3,
        ]

    night = np.array([[0, 1, 0, 1, 5, 0, 2, 0, 1, 0, 1, 5.0]])
    assert flat.bed_temperature(night) == pytest.approx(
        solve_ivp(change, (0, 1), [22] * 3, rtol=1e-9).y[0, -1]
    )
