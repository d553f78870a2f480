import shutil

import pytest

from grader import Course

FIRST = "name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Herons\nCy Oz,33333,Owls\n"
SWAPPED = "name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Owls\nCy Oz,33333,Owls\n"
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


def test_the_latest_challenge_follows_the_roster_and_says_who_moved(graded, grade):
    graded.roster(SWAPPED)
    output = grade("toy").output
    assert "Herons: now without Bo Li" in output and "Owls: now with Bo Li" in output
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
def test_the_next_challenges_teams_never_regrade_an_earlier_one_unasked(graded, grade, roster):
    release_another(graded)
    graded.roster(roster)
    result = grade("toy")
    assert result.exit_code == 1 and "--roster old" in result.output
    assert statuses(graded) == AS_FIRST


def test_the_old_teams_stay_until_the_roster_changes_again(graded, grade):
    graded.roster(SWAPPED)
    for options in ["--roster", "old"], []:
        assert "those of an earlier roster" in grade("toy", *options).output
        assert statuses(graded) == AS_FIRST
    assert "roster has changed" not in grade("export", "toy", "mail").output
    graded.roster(SWAPPED + "Di Um,44444,Herons\n")
    assert "changed the team of 2 students" in grade("toy").output
    graded.roster(SWAPPED)
    for options in ["--roster", "new"], []:
        assert "earlier roster" not in grade("toy", *options).output
        assert statuses(graded) == AS_SWAPPED


def test_a_corrected_name_or_id_is_no_change_of_teams(graded, grade):
    release_another(graded)
    graded.roster(FIRST.replace("Ada Ek", "Ada Eck").replace("22222", "22223"))
    assert grade("toy").exit_code == 0
    assert statuses(graded)["Ada Eck"] == "passed"


@pytest.mark.parametrize(
    ("settings", "exit_code"),
    [
        ("deadline = 2999-01-01T00:00:00", 0),
        ("deadline = 2020-01-01T00:00:00\nextensions = { Owls = 2999-01-01T00:00:00 }", 1),
    ],
)
def test_a_running_challenge_follows_the_roster_but_an_extension_reopens_nothing(
    graded, grade, settings, exit_code
):
    release_another(graded)
    graded.configure(settings)
    graded.roster(SWAPPED)
    assert grade("toy").exit_code == exit_code


def test_there_is_no_old_roster_before_the_first_grading(classroom, grade):
    assert "has not been graded" in grade("toy", "--roster", "old").output
