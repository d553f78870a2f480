"""What Canvas makes of our files. In a group assignment, each row in turn grades the whole group."""

import csv
import io

import pytest
from grader.plugins.canvas.exports import export_gradebook

from grader import Course, Member

MARA, OMAR, LI, JO = (Member(name) for name in ("Mara Lindqvist", "Omar Aziz", "Li Wei", "Jo Bell"))
GRADEBOOK = """\
Student,ID,Section,Challenge 3 (8123)
    Points Possible,,,20.00
"Lindqvist, Mara",1,A,
"Aziz, Omar",2,A,
"Wei, Li",3,A,
"Bell, Jo",4,A,
"""
ALONE, GROUPS = ["1", "2", "3", "4"], ["12", "34"]


def imported(content, groups):
    grades = dict.fromkeys("1234")
    for row in list(csv.reader(io.StringIO(content.decode())))[2:]:
        group = next(group for group in groups if row[1] in group)
        grades |= dict.fromkeys(group, float(row[-1]) if row[-1] else None)
    return list(grades.values())


@pytest.fixture
def export(samples, tmp_path):
    def export(*teams, **options):
        (tmp_path / "book.csv").write_text(GRADEBOOK, encoding="utf-8")
        return export_gradebook(Course(tmp_path), samples.results(*teams), tmp_path / "book.csv", **options)

    return export


@pytest.fixture
def herons(samples):
    def herons(*members, label="herons", user=1, **details):
        came = {"identities": [f"canvas:{user}"], "came_as": ("canvas", label)}
        return samples.team(f"Herons{user}", *members, **came, **details)

    return herons


@pytest.mark.parametrize("status", ["missing", "late"])
@pytest.mark.parametrize("members", [[], [MARA]])
def test_a_group_mates_0_does_not_replace_the_groups_grade(samples, export, herons, members, status):
    outcome = export(herons(*members), samples.team("Omar", OMAR, status=status, points=0))
    assert imported(outcome.files["book-filled.csv"], GROUPS) == [20, 20, None, None]
    assert "may be in one that handed in: Aziz, Omar" in samples.told(outcome)


def test_a_member_whom_the_team_forgot_does_not_replace_its_grade(samples, export, herons):
    outcome = export(herons(MARA, OMAR), samples.team("Li", LI, status="missing", points=0))
    assert imported(outcome.files["book-filled.csv"], ["123", "4"]) == [20, 20, 20, None]


def test_a_missing_roster_team_gets_0(samples, export, herons):
    outcome = export(herons(MARA, OMAR), samples.team("Owls", LI, JO, status="missing", points=0))
    assert imported(outcome.files["book-filled.csv"], GROUPS) == [20, 20, 0, 0]


def test_without_groups_everyone_gets_their_own_points(samples, export, herons):
    team = herons(MARA, OMAR, label="lindqvistmara", own={OMAR.name: 50})
    outcome = export(team, samples.team("Li", LI, status="missing", points=0))
    assert imported(outcome.files["book-filled.csv"], ALONE) == [20, 10, 0, None]


def test_differing_points_wait_until_canvas_grades_individually(samples, export, herons):
    teams = herons(MARA, OMAR, own={OMAR.name: 50}), herons(LI, JO, label="owls", user=3)
    outcome = export(*teams)
    assert imported(outcome.files["book-filled.csv"], GROUPS) == [None, None, 20, 20]
    assert "the points differ within: Herons1" in samples.told(outcome)
    assert imported(export(*teams, individually=True).files["book-filled.csv"], ALONE) == [20, 10, 20, 20]


def test_one_group_under_two_members_accounts_does_not_get_the_last_row(export, herons):
    outcome = export(herons(), herons(user=2, points=10))
    assert imported(outcome.files["book-filled.csv"], GROUPS) == [None] * 4


def test_complete_means_passed(samples, export):
    outcome = export(
        samples.team("A", MARA, points=70),
        samples.team("B", OMAR, status="failed", points=30),
        samples.team("C", LI, points=0),
    )
    assert imported(outcome.files["book-filled.csv"], ALONE) == [14, 6, 0, None]
    assert imported(outcome.files["canvas/book-complete-incomplete.csv"], ALONE) == [20, 0, 20, None]
    assert "which is wrong for: Aziz, Omar, Wei, Li" in samples.told(outcome)


def test_one_file_serves_if_only_those_who_passed_have_points(samples, export):
    outcome = export(samples.team("A", MARA, points=70), samples.team("B", OMAR, status="failed", points=0))
    assert list(outcome.files) == ["book-filled.csv"]


def test_a_bonus_is_extra_credit(samples, export):
    outcome = export(samples.team("A", MARA, points=110))
    assert imported(outcome.files["book-filled.csv"], ALONE)[0] == 22
    assert "extra credit" in samples.told(outcome)
