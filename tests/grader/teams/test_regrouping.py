import shutil

import pytest

from grader import Course

FIRST = "name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Herons\nCy Oz,33333,Owls\n"
SWAPPED = "name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Owls\nCy Oz,33333,Owls\n"
OPEN, CLOSED = "deadline = 2999-01-01T00:00:00\n", "deadline = 2020-01-01T00:00:00\n"
AS_FIRST = {"Ada Ek": "passed", "Bo Li": "passed", "Cy Oz": "failed"}
AS_SWAPPED = AS_FIRST | {"Bo Li": "failed"}


def statuses(classroom):
    teams = Course(classroom.root).results("toy").teams
    return {member.name: team.status for team in teams for member in team.members}


def release_another(classroom):
    releases = classroom.root / "private/releases"
    shutil.copytree(releases / "toy", releases / "next")


@pytest.fixture
def graded(classroom):
    classroom.roster(FIRST)
    classroom.write({"Herons.csv": classroom.predictions(), "Owls.csv": classroom.predictions(wrong=200)})
    classroom.grade()
    return classroom


def test_a_running_challenge_follows_the_roster_and_the_change_can_be_undone(graded, grade):
    graded.roster(SWAPPED)
    output = grade("toy").output
    assert "Herons: now without Bo Li" in output and "Owls: now with Bo Li" in output
    assert statuses(graded) == AS_SWAPPED
    for options in ["--roster", "old"], ["--roster", "old"], []:
        assert "keeps the teams" in grade("toy", *options).output
        assert statuses(graded) == AS_FIRST
    for options in ["--roster", "new"], []:
        assert "keeps the teams" not in grade("toy", *options).output
        assert statuses(graded) == AS_SWAPPED


@pytest.mark.parametrize(
    "roster",
    [
        SWAPPED,
        FIRST + "Di Um,44444,Herons\n",
        FIRST.replace("Bo Li,22222,Herons\n", ""),
        FIRST.replace("Herons", "Wrens"),
        "name,id\nAda Ek,11111\nBo Li,22222\nCy Oz,33333\n",
    ],
)
def test_the_next_challenges_teams_never_regrade_an_earlier_one(graded, grade, roster):
    release_another(graded)
    graded.roster(roster)
    assert "note: toy keeps the teams" in grade("toy").output
    assert statuses(graded) == AS_FIRST
    assert "roster has" not in grade("export", "toy", "mail").output
    assert grade("publish", "toy").exit_code == 0


@pytest.mark.parametrize(
    ("settings", "roster", "expected"),
    [
        (OPEN, SWAPPED, AS_SWAPPED),
        (CLOSED, SWAPPED, AS_FIRST),
        (CLOSED + "extensions = { Owls = 2999-01-01T00:00:00 }", SWAPPED, AS_FIRST),
        (CLOSED, FIRST + "Di Um,44444,Herons\n", AS_FIRST | {"Di Um": "passed"}),
    ],
)
def test_the_deadline_ends_moves_but_not_additions(graded, grade, settings, roster, expected):
    graded.configure(settings)
    graded.roster(roster)
    grade("toy")
    assert statuses(graded) == expected


def test_publishing_ends_moves_and_a_correction_left_out_is_pointed_out(graded, grade):
    grade("publish", "toy")
    graded.roster(SWAPPED)
    for command in ["toy"], ["export", "toy", "mail"]:
        assert "warning: toy keeps the teams" in grade(*command).output
    assert statuses(graded) == AS_FIRST


def test_a_corrected_name_or_id_is_no_change_of_teams(graded, grade):
    release_another(graded)
    graded.roster(FIRST.replace("Ada Ek", "Ada Eck").replace("22222", "22223"))
    assert "keeps the teams" not in grade("toy").output
    assert statuses(graded)["Ada Eck"] == "passed"


def test_a_student_who_has_left_still_gets_the_mail(graded, grade):
    graded.roster("name,email,team\nAda Ek,ada@example.org,Herons\nCy Oz,cy@example.org,Owls\n")
    grade("toy")
    release_another(graded)
    graded.roster("name,email,team\nCy Oz,cy@example.org,Owls\n")
    grade("export", "toy", "mail")
    assert b"ada@example.org" in (graded.root / "reports/toy/exports/mail/herons.eml").read_bytes()


def test_there_is_no_old_roster_before_the_first_grading(classroom, grade):
    assert "has not been graded" in grade("toy", "--roster", "old").output


def test_the_draft_of_a_killed_run_is_cleared(graded):
    (graded.root / "private/rosters/.0a1b2c.tmp").touch()
    graded.grade()
    assert [path.name for path in (graded.root / "private/rosters").iterdir()] == ["toy.json"]
