import shutil
import zipfile

import pytest


@pytest.mark.parametrize(
    ("files", "score", "said"),
    [
        ({"predictions.csv": 4, "old/predictions.csv": 8, "other.csv": 12}, 0.99, "was taken"),
        ({"out.csv": 4, "notes.csv": "a,b\n1,2\n", "requirements.txt": "numpy"}, 0.99, "was taken"),
        ({"one.csv": 4, "same.txt": 4}, 0.99, "was taken"),
        ({"out.csv": 4, "train_labels.csv": 8}, 0.99, "was taken"),
        ({"out.csv": 4, "sample_predictions.csv": "target\r\n" + "0\r\n" * 400}, 0.99, "was taken"),
        ({"sample_predictions.csv": 4}, 0.99, ""),
        ({"one.csv": 4, "two.csv": 8}, None, "Several files"),
        ({"predictions.csv": "0\n1\n", "other.csv": 4}, None, "400"),
        ({"my_pred.csv": "0\n1\n", "features.csv": 4}, None, "400"),
        ({"model.py": "print(1)"}, None, "No predictions"),
    ],
)
def test_which_file_is_the_predictions(classroom, files, score, said):
    for name, content in files.items():
        classroom.write(
            {f"a/{name}": classroom.predictions(content) if isinstance(content, int) else content}
        )
    team = classroom.grade()["a"]
    assert team.score == score
    assert said in " ".join(problem.message for problem in team.problems)
    assert sorted(file.path for file in team.attempts[0].files) == sorted(files)


@pytest.mark.parametrize(("other", "severity"), [(8, "warning"), (4, "note")])
def test_other_predictions_beside_the_usual_file_are_a_warning(classroom, other, severity):
    classroom.write(
        {"a/predictions.csv": classroom.predictions(4), "a/final.csv": classroom.predictions(other)}
    )
    team = classroom.grade()["a"]
    assert (team.score, team.problems[0].severity) == (0.99, severity)


@pytest.mark.parametrize("old", ["predictions.csv", "final.csv"])
@pytest.mark.parametrize(("new", "score"), [("final.csv", 0.99), ("figures.txt", 0.98)])
def test_an_old_zip_in_the_working_folder_gives_way(classroom, old, new, score):
    classroom.write({"a/team.toml": classroom.team("New", "1")})
    classroom.write({f"a/{new}": classroom.predictions(4) if new == "final.csv" else "1 2 3"})
    with zipfile.ZipFile(classroom.submissions / "a/backup.zip", "w") as archive:
        archive.writestr(old, classroom.predictions(8))
        archive.writestr("team.toml", classroom.team("Old", "1"))
        archive.writestr("answers.txt", classroom.answers("1"))
    team = classroom.grade()["a"]
    assert (team.team, team.score, team.points) == ("New", score, 100)


def test_a_huge_manifest_is_not_parsed(classroom):
    manifest = (classroom.root / "handouts/toy/manifest.json").read_text(encoding="utf-8")
    other = manifest.replace(classroom.release.test_checksum, "0" * 64) + " " * 1_100_000
    classroom.write({"a/predictions.csv": classroom.predictions(), "a/manifest.json": other})
    assert classroom.grade()["a"].status == "passed"


def test_copies_of_the_handout_are_passed_over(classroom):
    shutil.copytree(classroom.root / "handouts/toy", classroom.submissions / "a")
    assert classroom.grade()["a"].status == "invalid"
    classroom.write({"a/mine.csv": classroom.predictions()})
    team = classroom.grade()["a"]
    assert (team.team, team.score) == ("a", 1)
    assert {file.role for file in team.attempts[-1].files} == {"passed over", "predictions", "code"}


def test_work_in_another_releases_handout_is_held(classroom):
    manifest = (classroom.root / "handouts/toy/manifest.json").read_text(encoding="utf-8")
    other = manifest.replace(classroom.release.test_checksum, "0" * 64)
    classroom.write({"a/predictions.csv": classroom.predictions(), "a/manifest.json": other})
    assert classroom.grade()["a"].status == "held"


@pytest.mark.parametrize("predictions", ["0\n1\n", "label\n" + "1.0\n" * 400, "2\n" * 400])
def test_validate_says_what_the_grader_says_from_the_handout_alone(classroom, grade, tmp_path, predictions):
    work = shutil.copytree(classroom.root / "handouts/toy", tmp_path / "elsewhere")
    (work / "pred.csv").write_text(predictions, encoding="utf-8")
    shutil.copytree(work, classroom.submissions / "a")
    team = classroom.grade()["a"]
    shutil.rmtree(classroom.root / "private")
    checked = grade("validate", work)
    assert checked.exit_code == (team.status == "invalid")
    told = [line for line in checked.output.splitlines() if line.startswith(("error", "warning", "note"))]
    assert told == [f"{problem.severity}: {problem}" for problem in team.problems]


def test_what_validate_packs_gets_full_points(classroom, grade, tmp_path, monkeypatch):
    work = shutil.copytree(classroom.root / "handouts/toy", tmp_path / "elsewhere")
    monkeypatch.chdir(work)
    assert grade("validate", "--pack").exit_code == 1
    assert not (work / "hand-in.zip").exists()
    files = {"predictions.csv": classroom.predictions(), "team.toml": classroom.team("A", "007")}
    for name, text in (files | {"answers.txt": classroom.answers("007"), "method.md": "A line."}).items():
        (work / name).write_text(text, encoding="utf-8")
    for _ in range(2):
        assert grade("validate", "--pack").exit_code == 0
    with zipfile.ZipFile(work / "hand-in.zip") as archive:
        assert set(archive.namelist()) == {
            *files,
            "answers.txt",
            "method.md",
            "baseline.ipynb",
            "manifest.json",
        }
    shutil.copy(work / "hand-in.zip", classroom.submissions)
    team = classroom.grade()["hand-in"]
    assert (team.points, team.problems, team.members[0].id) == (100, (), "007")
