import zipfile

import numpy as np
import pytest

from grader import Course, Dataset, GraderError, Seeds, release_challenge
from grader.course.release import Release


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


def test_releasing_again_changes_nothing_and_restores_the_handout(toy, grade):
    before = contents(toy.root)
    (toy.handout("toy") / "test.csv").unlink()
    assert "nothing changed" in grade("release", "toy").output
    assert contents(toy.root) == before


def test_the_handout_is_whole_and_holds_nothing_private(toy):
    with zipfile.ZipFile(toy.root / "handouts/toy.zip") as archive:
        files = {name.removeprefix("toy/"): archive.read(name) for name in archive.namelist()}
    assert set(files) == {
        *("README.html", "baseline.ipynb", "sample_predictions.csv", "team.toml", "manifest.json"),
        *("quiz.json", "train.csv", "test.csv", "requirements.txt"),
    }
    assert files["test.csv"].startswith(b"x1,x2,x3\n")
    assert str(Release.open(toy, "toy").handout.manifest.pass_mark).encode() in files["README.html"]
    assert not any(toy.seeds.secret.hex().encode() in content for content in files.values())


def test_the_default_margin_is_one_standard_error(toy):
    manifest = Release.open(toy, "toy").handout.manifest
    error = (manifest.baseline * (1 - manifest.baseline) / 399) ** 0.5
    assert manifest.pass_mark == pytest.approx(manifest.baseline + error, abs=5e-5)


def test_grading_needs_no_plugin_and_notices_changed_labels(classroom):
    (classroom.root / "challenges/toy.py").unlink()
    classroom.write({"a.csv": classroom.predictions()})
    assert classroom.grade()["a"].score == 1
    np.save(classroom.release.folder / "truth.npy", 1 - classroom.release.truth)
    with pytest.raises(GraderError, match="changed after the release"):
        classroom.grade()


def test_a_replaced_release_is_kept_and_new_data_holds_old_hand_ins(classroom):
    classroom.write({"a.csv": classroom.predictions()})
    classroom.grade()
    classroom.configure("margin = 0")
    replaced = release_challenge(Course(classroom.root), "toy", replace=True).release
    assert replaced.handout.manifest.pass_mark == replaced.handout.manifest.baseline
    assert classroom.grade()["a"].status == "passed"
    redrawn = release_challenge(Course(classroom.root), "toy", replace=True, redraw=True).release
    assert not np.array_equal(redrawn.truth, classroom.release.truth)
    assert classroom.release.read("truth.npy")
    assert classroom.grade()["a"].status == "held"


def test_a_live_release_is_decided_on_the_other_rows_alone(classroom):
    live = release_challenge(Course(classroom.root), "toy", replace=True, live=True).release
    assert (live.public_rows.sum(), live.scored_rows.sum()) == (120, 280)
    assert live.handout.manifest.baseline == pytest.approx(
        np.mean((live.baseline_predictions == live.truth)[live.scored_rows])
    )
    classroom.write({"a.csv": "\n".join(map(str, live.truth ^ live.public_rows))})
    assert classroom.grade()["a"].score == 1


def test_streams_differ_by_secret_and_by_purpose():
    draws = [Seeds(secret).rng(purpose).random() for secret in (b"a", b"b") for purpose in ("rule", "order")]
    assert len(set(draws)) == 4
    assert Seeds(b"a").rng("rule").random() == draws[0]


def test_splits_keep_rows_groups_and_times_whole():
    X = np.arange(100)
    plain = Dataset.split(X, -X, Seeds(b"a"), test_share=0.3)
    assert (len(plain.X_test), sorted([*plain.X_train, *plain.X_test])) == (30, list(X))
    assert (plain.y_test == -plain.X_test).all()
    grouped = Dataset.split(X, X, Seeds(b"a"), groups=X % 7)
    assert not set(grouped.X_train % 7) & set(grouped.X_test % 7)
    timed = Dataset.split(X, X, Seeds(b"a"), times=X // 8, test_share=0.3)
    assert (timed.X_train.max(), timed.X_test.min()) == (71, 72)
