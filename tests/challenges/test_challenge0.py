import numpy as np
import pytest
from grader.challenges.challenge0.kepler import COLUMNS, TEST, TRAIN, read
from grader.challenges.challenge0.pictures import draw_curve, why_accuracy_misleads
from grader.challenges.challenge0.stars import HOST_KINDS, PITCHES, Sky
from grader.challenges.challenge0.stronger import medium, strong

from grader import GraderError, Seeds, metrics

LABELS = [2] * 4 + [1] * 16


def stars(labels=LABELS):
    """Planets first, as in the real files. Each star's flux is its row number."""
    rows = [[label, *[row] * (len(COLUMNS) - 1)] for row, label in enumerate(labels)]
    return "".join(",".join(map(str, row)) + "\n" for row in [COLUMNS, *rows])


@pytest.fixture
def folder(tmp_path):
    for name in TRAIN, TEST:
        (tmp_path / name).write_text(stars(), encoding="utf-8")
    return tmp_path


def test_real_files_are_shuffled_by_the_secret_and_stars_keep_their_labels(folder):
    one, other = read(folder, Seeds(b"one")), read(folder, Seeds(b"other"))
    for X, y in (one.X_train, one.y_train), (one.X_test, one.y_test):
        assert list(X.columns) == COLUMNS[1:]
        assert list(X.index) == sorted(X["FLUX.1"]) == list(range(len(LABELS)))
        assert list(y) == [LABELS[int(row)] for row in X["FLUX.1"]] != LABELS
    assert not one.X_test.equals(other.X_test)
    assert not one.X_test.equals(one.X_train)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(folder, encoding):
    (folder / TEST).write_text(stars(), encoding=encoding, newline="\r\n")
    assert sorted(read(folder, Seeds(b"one")).y_test) == sorted(LABELS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(None, "is missing", id="absent"),
        pytest.param("", "not a comma-separated table", id="empty"),
        pytest.param("LABEL,FLUX.1\n1,2\n", "needs the columns", id="short"),
        pytest.param(stars()[:-30], r"star 20 has no number under FLUX\.3188", id="cut off"),
        pytest.param(
            stars().replace("\n2,0,", "\n2,dim,"), r"star 1 has no number under FLUX\.1\.", id="word"
        ),
        pytest.param(stars([0, 0]), "must be 1", id="placeholder"),
        pytest.param(stars([2, 2]), "both must occur", id="one class"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(folder, text, message):
    (folder / TEST).unlink()
    if text is not None:
        (folder / TEST).write_text(text, encoding="utf-8")
    with pytest.raises(GraderError, match=message):
        read(folder, Seeds(b"one"))


def test_the_report_shows_that_accuracy_prefers_finding_nothing():
    truth = np.array([2] * 2 + [1] * 98)
    table = why_accuracy_misleads(truth, np.array([2] * 9 + [1] * 91))
    assert [row[1] for row in table.rows] == ["2 of 2", 0.93, 0.9292, 0.9643]
    assert [row[2] for row in table.rows] == ["0 of 2", 0.98, 0.9912, 0.5]


def test_only_the_labels_tell_planets_from_companions():
    kinds = np.arange(len(PITCHES))
    real, every_dip = (
        Sky(6.6, 3, hosts).observe(Seeds(b"sky"), 600) for hosts in (kinds < HOST_KINDS, kinds >= 0)
    )
    assert real.X.equals(every_dip.X)
    assert metrics.balanced_accuracy.score(real.y, every_dip.y) < 0.73


@pytest.mark.parametrize("solve", [medium, strong])
def test_the_named_baselines_take_stars_that_neither_ring_nor_dip(folder, solve):
    data = read(folder, Seeds(b"one"))
    assert set(solve(data.X_train, data.y_train, data.X_test)) in ({1}, {2})


def test_a_curve_is_drawn():
    assert draw_curve(np.arange(50.0)).source != draw_curve(-np.arange(50.0)).source
