import base64
import io

import numpy as np
import pytest
from grader.challenges.challenge3.faces import load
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


def test_no_line_runs_off_the_picture(data):
    assert data.X_test[:, [0, -1]].max() < 2 and data.X_test[:, :, [0, -1]].max() < 2


def test_a_face_is_drawn_pixel_for_pixel(data):
    png = base64.b64decode(draw_face(data.X_test[0]).source.partition(",")[2])
    assert np.array_equal(Image.open(io.BytesIO(png)), data.X_test[0])
