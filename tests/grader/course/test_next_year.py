from typing import get_origin

import pytest

from grader import Course
from grader.course.next_year import DECISIONS
from grader.model.settings import Rules

SETTINGS = """\
title = "Learning" # Ada asked for this title
time_zone = "Europe/Vienna"
slip_days = 4
grades = { "A+" = 95, F = 0 }

[challenges.toy]
deadline = 2020-04-16T18:00:00
scale = [[0.7, 30], ["pass_mark", 50]]
late = { per_day = 0.1 }
extensions = { Ada = 2020-04-19T18:00:00 }
# overrides = { Ada = { status = "failed", reason = "Copied." } }
overrides = { Ada = { points = 1, reason = "Ill." } }
days_late = { Ada = 1 }
comments = { Ada = "Good." }
prizes = { Best = "Ada" }
adjustments = { Ada = { points = 1, reason = "Helped." } }
quiz = { q1 = "drop" }
accept_later_answers = true

[challenges.toy.rubric]
"the report" = 30
"""


def files(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def write(root, contents):
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


@pytest.fixture
def new(toy, tmp_path):
    write(toy.root, {"course.toml": SETTINGS, "roster.csv": "name\nAda\n", "templates/style.css": "b {}"})
    return Course(tmp_path / "next")


def test_settings_and_material_come_along_and_nobody_else(toy, new, grade):
    before = files(toy.root)
    assert grade("init", new.root, "--from", toy.root).exit_code == 0
    copied = files(new.root)
    assert sorted(copied) == [
        *(".gitignore", "challenges/toy.py", "course.toml"),
        *("private/.gitignore", "private/secret", "templates/style.css"),
    ]
    assert [name for name, content in copied.items() if b"Ada" in content] == []
    assert new.seeds != toy.seeds
    assert files(toy.root) == before
    emptied = {"deadline": None, "accept_later_answers": False} | {name: {} for name in DECISIONS}
    challenges = {"toy": toy.rules("toy").model_copy(update=emptied)}
    assert new.settings == toy.settings.model_copy(update={"challenges": challenges})
    assert b"# deadline = 2020-04-16T18:00:00" in copied["course.toml"]


def test_every_table_of_the_rules_is_a_decision_or_known_not_to_be():
    tables = {name for name, field in Rules.model_fields.items() if get_origin(field.annotation) is dict}
    assert tables == {*DECISIONS, "rubric"}


def test_a_table_challenge_brings_its_data(course, tmp_path, grade):
    write(course.root, {"wine.csv": "x,y\n" + "".join(f"{n % 17},{n % 17 + n % 3}\n" for n in range(200))})
    grade("new", "wine", "--data", "wine.csv", "--target", "y", "--metric", "rmse")
    other = 'data = "../data/d.csv"\nbaseline = "../submissions/ada.csv"\ntask = "../../gone.md"'
    write(course.root, {"challenges/other.toml": other, "data/d.csv": "x", "submissions/ada.csv": "1"})
    output = grade("init", tmp_path / "next", "--from", course.root).output
    copied = [name for name in files(tmp_path / "next") if name.endswith(".csv")]
    assert sorted(copied) == ["data/d.csv", "private/tables/wine/data.csv"]
    assert "../submissions/ada.csv was not copied" in output
    assert "../../gone.md was not copied" in output
    assert "last year's handout shows their labels" in output


def test_after_a_plain_init_and_twice(toy, new, grade):
    grade("init", new.root)
    write(new.root, {"templates/style.css": "mine"})
    assert "not copied: templates/style.css" in grade("init", new.root, "--from", toy.root).output
    before = files(new.root)
    assert grade("init", new.root, "--from", toy.root).exit_code == 0
    assert files(new.root) == before
    assert before["templates/style.css"] == b"mine"
    assert new.settings.slip_days == 4


def test_the_wrong_folders_change_nothing(toy, new, grade, tmp_path):
    assert "is not a course" in grade("init", new.root, "--from", tmp_path).output
    assert not new.root.exists()
    grade("init", new.root)
    before = files(toy.root)
    assert "is last year's course" in grade("init", "--from", ".").output
    assert "already a course" in grade("init", toy.root, "--from", new.root).output
    assert files(toy.root) == before
