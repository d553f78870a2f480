import base64
import io
from itertools import combinations

import numpy as np
import pytest
from grader.challenges.challenge3.faces import _sample, load, true_moods
from grader.challenges.challenge3.pictures import draw_face
from PIL import Image

from grader import Seeds


@pytest.fixture(scope="module")
def data():
    return load(Seeds(b"faces"))


def test_the_pictures_have_the_lectures_form(data):
    assert (data.X_train.shape, data.X_test.shape) == ((20_000, 35, 35), (10_000, 35, 35))
    assert np.unique(data.X_test[:100]).tolist() == [0, 1, 2]
    assert (data.X_test[0] - data.X_test[1]).min() < 0
    assert np.bincount(data.y_test) / 10_000 == pytest.approx([1 / 3] * 3, abs=0.02)


def test_only_the_labels_tell_whether_mouth_or_brows_are_right():
    samples = [_sample(true_moods(np.random.default_rng(rule)), Seeds(b"faces"), 600) for rule in range(12)]
    for one, other in combinations(samples, 2):
        assert np.array_equal(one.X, other.X)
    agreements = [np.mean(one.y == other.y) for one, other in combinations(samples, 2)]
    assert np.mean(agreements) == pytest.approx(0.7, abs=0.04)


def test_a_mood_is_always_that_of_the_mouth_or_of_the_brows():
    moods = true_moods(np.random.default_rng(0))
    _, mouth, brows = np.indices(moods.shape)
    assert ((moods == mouth) | (moods == brows)).all()


def test_no_line_runs_off_the_picture(data):
    assert data.X_test[:, [0, -1]].max() < 2 and data.X_test[:, :, [0, -1]].max() < 2


def test_a_face_is_drawn_pixel_for_pixel(data):
    png = base64.b64decode(draw_face(data.X_test[0]).source.partition(",")[2])
    assert np.array_equal(Image.open(io.BytesIO(png)), data.X_test[0])
