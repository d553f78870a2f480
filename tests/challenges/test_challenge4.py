import numpy as np
import pytest
from grader.challenges.challenge4 import grader_challenges

from grader import Seeds, metrics
from grader.reference import KMeans

(CHALLENGE,) = grader_challenges()


@pytest.fixture(scope="module")
def data():
    return CHALLENGE.load(Seeds(b"tangles"))


def test_six_groups_of_like_size_which_their_curves_explain(data):
    assert data.X_train is None and data.X_test.shape == (3000, 3)
    assert np.bincount(data.y_test) == pytest.approx([500] * 6, abs=80)
    assert 0.98 < np.mean(data.y_ideal == data.y_test) < 1


@pytest.mark.parametrize("k", [2, 3, 4, 6, 9, 12, 24])
def test_k_means_passes_with_no_k(data, k):
    baseline = metrics.adjusted_rand.score(data.y_test, CHALLENGE.reference(None, None, data.X_test))
    tried = KMeans(n_clusters=k, n_init=2, random_state=1).fit_predict(data.X_test)
    assert metrics.adjusted_rand.score(data.y_test, tried) < baseline + CHALLENGE.margin
