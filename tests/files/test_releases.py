import errno
import shutil

import pytest

from grader import Course, grade
from grader.course.release import Release
from grader.model.data_folder import DataFile


def stored(course):
    return sorted(path.read_bytes() for path in course.private.rglob("*") if path.is_file())


def times_stored(album, number):
    return stored(album.course).count(album.picture(number))


def test_a_file_is_stored_once_over_challenges_and_releases(pets):
    pets.from_folders("again")
    pets.use_the_folder_itself()
    pets.fill(numbers=range(160, 170))
    pets.release("--replace")
    assert times_stored(pets, 0) == 1
    assert times_stored(pets, 165) == 1


def test_editing_the_handout_or_the_source_leaves_the_release_as_it_is(pets):
    before = pets.zipped()
    for path in [*(pets.handout / "files").iterdir(), *pets.folder.rglob("*.png")]:
        with path.open("r+b") as stream:
            stream.write(b"edited")
    pets.release()
    assert pets.zipped() == before
    assert all((pets.handout / name).read_bytes() == content for name, content in before.items())


def test_a_damaged_stored_file_is_never_handed_out(pets):
    before, damaged = pets.zipped(), pets.released.test_files[0]
    damaged.chmod(0o644)
    damaged.write_bytes(damaged.read_bytes()[::-1])
    assert f"{damaged} is missing or was changed" in pets.grade("release", "pets").output
    assert pets.zipped() == before


def test_a_picture_keeps_its_side_though_files_are_renamed_and_added(pets):
    train, test = set(pets.contents("train")), pets.contents("test")
    shutil.rmtree(pets.folder)
    pets.fill("{label}/new-{n}-name.png", range(166))
    pets.use_the_folder_itself()
    release = pets.release("--replace")
    assert train < set(pets.contents("train"))
    assert pets.contents("test") == test
    assert release.test_checksum == pets.released.test_checksum


def test_a_second_challenge_on_the_same_pictures_keeps_their_sides(pets):
    pets.from_folders("again")
    pets.release(name="again")
    assert set(pets.contents("test", "again")) == set(pets.contents("test"))


def test_labels_that_a_handout_has_shown_are_noticed_under_other_names(pets):
    shown = pets.contents("train")[:3]
    shutil.rmtree(pets.folder)
    pets.write({f"{n}.png": pets.picture(n + 160) for n in range(160)})
    pets.write({f"{80 + n}.png": content for n, content in enumerate(shown)})
    tables = pets.table("train.csv", numbers=range(80)), pets.table("solution.csv", numbers=range(80, 160))
    options = "--id", "image", "--files", pets.folder, "--target", "kind", "--metric", "accuracy"
    pets.new("--train", tables[0], "--solution", tables[1], *options, name="exam")
    assert "A handout of pets has shown the labels of 3 of the 80" in pets.grade("release", "exam").output


@pytest.mark.parametrize(("changed", "status"), [("train/3.png", "passed"), ("test/83.png", "held")])
def test_hand_ins_are_held_only_if_a_test_file_changes(album, changed, status):
    album.fill("{side}/{n}.png")
    album.from_kaggle()
    album.release()
    (hand_ins := album.course.root / "submissions").mkdir()
    (hand_ins / "a.csv").write_text("\n".join(album.labels[80:]), encoding="utf-8")
    grade(Course(album.course.root), "pets", [hand_ins])
    album.write({changed: album.picture(999)})
    album.use_the_folder_itself()
    assert "Changed: " in album.grade("release", "pets", "--replace").output
    assert grade(Course(album.course.root), "pets", [hand_ins]).results.teams[0].status == status


def test_a_redraw_leaves_no_file_of_the_old_handout_and_undo_brings_them_back(pets):
    before = pets.zipped()
    pets.release("--replace", "--redraw", "--reuse-labels")
    assert len(list((pets.handout / "files").iterdir())) == 160
    pets.release("--undo")
    assert {f"files/{path.name}" for path in (pets.handout / "files").iterdir()} < set(before)
    assert pets.zipped() == before


@pytest.mark.parametrize("written", [3, 20, 150])
def test_a_full_disk_keeps_the_old_release(pets, monkeypatch, written):
    before, chunks, room = pets.zipped(), DataFile.chunks, iter(range(written))

    def failing(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        yield from chunks(file)

    pets.fill(numbers=range(160, 170))
    pets.use_the_folder_itself()
    with monkeypatch.context() as patch:
        patch.setattr(DataFile, "chunks", failing)
        assert pets.grade("release", "pets", "--replace").exit_code == 1
    assert Release.open(pets.course, "pets").id == pets.released.id
    assert pets.zipped() == before
    assert len(pets.release("--replace").handout.index) == 170


def test_next_year_has_the_files(pets, tmp_path):
    shutil.rmtree(pets.folder)
    pets.grade("init", tmp_path / "next", "--from", pets.course.root)
    shutil.rmtree(pets.course.private / "files")
    assert (
        "ok    files that open"
        in pets.grade("check", "pets", "--no-notebook", "--course", tmp_path / "next").output
    )
