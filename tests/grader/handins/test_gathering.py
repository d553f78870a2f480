import gzip
import io
import os
import random
import shutil
import tarfile
import zipfile

import pytest

from grader import GraderError
from grader.handins import unpacking


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, link=None):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
        if link:
            entry = tarfile.TarInfo(link)
            entry.type, entry.linkname = tarfile.SYMTYPE, "../private/secret"
            archive.addfile(entry)
    return packed.getvalue()


def scores(teams):
    return {key: team.score for key, team in teams.items()}


def test_folders_archives_and_loose_files_are_each_one_hand_in(classroom):
    p = classroom.predictions
    classroom.write(
        {
            "folder/deep/er/pred.csv": p(4),
            "zip.zip": zipped({"work/predictions.csv": p(8), "__MACOSX/work/._predictions.csv": "junk"}),
            "tar.tar.gz": tarred({"./predictions.csv": p(12)}),
            "loose.csv": p(16),
            "loose.py": "print(1)",
            "loose.toml": classroom.team("Loose Ends", "1"),
            "loose.txt": classroom.answers("1"),
            "loose.md": "We guessed.",
            "nested.zip": zipped({"a.zip": zipped({"b.zip": zipped({"out.csv": p(20)})})}),
            "gz/predictions.csv.gz": gzip.compress(p(24).encode()),
            "windows.zip": zipped({"work\\predictions.csv": p(28)}),
            ".DS_Store": "junk",
        }
    )
    (classroom.submissions / "empty").mkdir()
    teams = classroom.grade()
    assert scores(teams) == {
        **{"folder": 0.99, "zip": 0.98, "tar": 0.97, "loose": 0.96, "nested": 0.95},
        **{"gz": 0.94, "windows": 0.93, "empty": None},
    }
    loose = teams["loose"]
    assert (loose.team, loose.points, loose.method, loose.problems) == ("Loose Ends", 100, "We guessed.", ())


def encrypted():
    content = bytearray(zipped({"predictions.csv": "0"}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.zip", b"not a zip", "damaged"),
        ("bad.zip", zipped({"p.csv": "01" * 500})[:-30], "damaged"),
        ("bad.tgz", tarred({"p.csv": "0" * 5000})[:-30], "damaged"),
        ("bad.zip", encrypted(), "encrypted"),
        ("bad.zip", zipped({"../predictions.csv": "0"}), "leads out"),
        ("bad.zip", zipped({"/etc/predictions.csv": "0"}), "leads out"),
        ("bad.zip", zipped({"C:\\predictions.csv": "0"}), "leads out"),
        ("bad.tgz", tarred({}, link="predictions.csv"), "link"),
        ("bad.zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"p": ""})})})}), "three deep"),
        ("bad.zip", zipped({"big.csv": "0" * 200_000}), "2 GB"),
        ("bad.zip", zipped({f"{n}.zip": zipped({"x": "0" * 60_000}) for n in range(2)}), "2 GB"),
        ("bad.csv.gz", gzip.compress(b"0" * 200_000), "2 GB"),
        ("bad.zip", zipped({str(n): "" for n in range(60)}), "50,000"),
        ("bad.7z", b"7z", "cannot be opened"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_invalid_with_the_cause_and_harms_nobody(
    classroom, monkeypatch, name, content, cause
):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 100_000)
    monkeypatch.setattr(unpacking, "MAX_ENTRIES", 50)
    classroom.write({name: content, "good.csv": classroom.predictions()})
    teams = classroom.grade()
    assert (teams["good"].status, teams["bad"].status) == ("passed", "invalid")
    assert cause in teams["bad"].problems[0].message


def test_damaged_archives_and_odd_names_always_get_a_verdict(classroom):
    chance, pieces = (
        random.Random(0),
        ["..", "/", "\\", ".", "a", "李", " ", "\n", ":", ".zip", ".csv", "CON"],
    )
    for n in range(60):
        names = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(3)]
        pack, suffix = chance.choice([(zipped, "zip"), (tarred, "tgz")])
        content = bytearray(pack(dict.fromkeys(names, classroom.predictions())))
        for _ in range(n % 3):
            content[chance.randrange(len(content))] = chance.randrange(256)
        classroom.write({f"t{n}.{suffix}": bytes(content)})
    teams = classroom.grade()
    assert len(teams) == 60
    assert {team.status for team in teams.values()} == {"passed", "invalid"}


@pytest.mark.skipif(os.name == "nt", reason="Links need privileges on Windows.")
def test_links_are_never_followed_but_an_environments_do_no_harm(classroom):
    classroom.write({"honest/predictions.csv": classroom.predictions(), "honest/env/pyvenv.cfg": ""})
    classroom.write({"honest/env/bin/x": "", "honest/env/lib/site.csv": classroom.predictions(9)})
    (classroom.submissions / "honest/env/bin/python").symlink_to("/nowhere")
    (classroom.submissions / "thief").mkdir()
    (classroom.submissions / "thief/predictions.npy").symlink_to(classroom.release.folder / "truth.npy")
    (classroom.submissions / "copier").symlink_to(classroom.submissions / "honest")
    assert scores(classroom.grade()) == {"honest": 1, "thief": None, "copier": None}


def test_the_store_alone_is_enough_and_hand_ins_are_not_changed(classroom, grade):
    classroom.write({"a/predictions.csv": classroom.predictions(4)})
    classroom.grade()
    assert [path.name for path in classroom.submissions.rglob("*")] == ["a", "predictions.csv"]
    results = classroom.root / "reports/toy/results.json"
    before = results.read_bytes()
    shutil.rmtree(classroom.submissions)
    assert grade("toy").exit_code == 0
    assert results.read_bytes() == before


def test_a_class_is_the_same_whole_child_by_child_zipped_or_moved(classroom):
    p = classroom.predictions
    files = {"a/predictions.csv": p(4), "a/team.toml": classroom.team("A", "1"), "c.csv": p(12), "c.py": ""}
    files |= {"b.zip": zipped({"pred.csv": p(8), "model.py": ""}), "d/out.csv": p(16), "d/model.py": ""}
    classroom.write(files)
    expected = {"a": 0.99, "b": 0.98, "c": 0.97, "d": 0.96}
    assert scores(classroom.grade(*classroom.submissions.iterdir())) == expected
    assert scores(classroom.grade()) == expected
    assert classroom.last.changes.added == 0
    (classroom.root / "all.zip").write_bytes(zipped({f"class/{name}": text for name, text in files.items()}))
    assert scores(classroom.grade(classroom.root / "all.zip")) == expected
    teams = classroom.grade(classroom.submissions.rename(classroom.root / "moved"))
    assert scores(teams) == expected
    assert {team.status for team in teams.values()} == {"passed"}


def test_a_stray_usual_name_does_not_swallow_the_class(classroom):
    classroom.write({"predictions.csv": classroom.predictions(), "a.csv": classroom.predictions(4)})
    assert scores(classroom.grade()) == {"predictions": 1, "a": 0.99}


def test_a_withdrawn_attempt_stays_aside_until_it_is_brought_back(classroom, grade):
    classroom.write({"a.csv": classroom.predictions(), "b.csv": classroom.predictions()})
    attempt = classroom.grade()["a"].attempts[0].id
    assert "a: no longer listed" in grade("withdraw", "toy", attempt).output
    assert list(classroom.grade()) == ["b"]
    assert grade("withdraw", "toy", attempt, "--undo").exit_code == 0
    assert list(classroom.grade()) == ["a", "b"]


@pytest.mark.parametrize("path", [".", "private", "private/releases", "absent"])
def test_the_course_itself_is_no_folder_of_hand_ins(classroom, path):
    with pytest.raises(GraderError, match=r"private files|does not exist"):
        classroom.grade(classroom.root / path)
