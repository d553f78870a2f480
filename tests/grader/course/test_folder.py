import os
import shutil
import subprocess

import pytest

from grader import Course, GraderError


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[challenges.x]\ndeadlin = 2027-04-16T18:00:00Z", "Did you mean 'deadline'"),
        ("[challenges.x]\ndeadline = 2027-04-16", "2027-04-16T18:00:00"),
        ("[challenges.x]\ndeadline = 2027-04-16T18:00:00", "set a time_zone"),
        ('time_zone = "Europe/Vienna"\n[challenges.x]\ndeadline = 2027-10-31T02:30:00', "clocks change"),
        ('time_zone = "Europe/Vienna"\n[challenges.x]\ndeadline = 2027-03-28T02:30:00', "clocks change"),
        ('time_zone = "Europe/Viena"', "Europe/Vienna"),
        ("[challenges.x.overrides]\na = { points = 5 }", "reason"),
        ('[challenges.x.overrides]\na = { reason = "Why not." }', "give a status"),
        ("[challenges.x]\npass_points = nan", "pass_points"),
        ("title = Machine Learning", "line 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(course, settings, said):
    (course.root / "course.toml").write_text(settings, encoding="utf-8")
    with pytest.raises(GraderError, match=said):
        course.rules("x")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_notepad_saves_them(course, encoding):
    settings = 'time_zone = "Europe/Vienna"\r\n[challenges.x]\r\ndeadline = "2027-04-16 18:00"\r\n'
    (course.root / "course.toml").write_bytes(settings.encode(encoding))
    assert course.rules("x").deadline.isoformat() == "2027-04-16T18:00:00+02:00"


def test_init_twice_changes_nothing(course, grade):
    before = {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}
    assert "Back up private/" in grade("init").output
    assert {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()} == before
    assert os.name == "nt" or course.private.stat().st_mode & 0o777 == 0o700


def test_a_lost_secret_is_not_invented_again(toy, grade):
    shutil.rmtree(toy.private)
    assert "backup" in grade("init").output
    assert not toy.private.exists()


@pytest.mark.skipif(not shutil.which("git"), reason="Needs git.")
def test_git_sees_no_labels_and_no_personal_data(classroom):
    classroom.roster("name,id\nAl A,1\n")
    classroom.write({"a.csv": classroom.predictions(), "../Grades.csv": "", "../mail/1.eml": ""})
    classroom.grade()
    subprocess.run(["git", "init", "-q"], check=True)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert seen.split() == [".gitignore", "challenges/toy.py", "course.toml", "public/toy/index.html"]


def test_a_course_is_found_upward_but_never_inside_a_hand_in(classroom, monkeypatch):
    classroom.write({"a/course.toml": "", "a/private/secret": "00" * 32})
    monkeypatch.chdir(classroom.submissions / "a")
    with pytest.warns(UserWarning, match="hand-in"):
        assert Course.find().root == classroom.root
    inner = Course.init(classroom.root / "demo")
    monkeypatch.chdir(inner.root / "challenges")
    assert Course.find() == inner
