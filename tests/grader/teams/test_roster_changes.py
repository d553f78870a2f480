import shutil

import pytest

from grader import Course

FIRST = "name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Herons\nCy Oz,33333,Owls\n"
MOVED = FIRST.replace("22222,Herons", "22222,Owls")
REUSED = "name,id,team\nAda Ek,11111,Wolves\nBo Li,22222,Wolves\nCy Oz,33333,Herons\n"
OPEN, CLOSED = "deadline = 2999-01-01T00:00:00\n", "deadline = 2020-01-01T00:00:00\n"
AS_FIRST = {"Ada Ek": "passed", "Bo Li": "passed", "Cy Oz": "failed"}
AS_MOVED = AS_FIRST | {"Bo Li": "failed"}
CHANGES = [
    MOVED,
    REUSED,
    FIRST + "Di Um,44444,Herons\n",
    FIRST.replace("Bo Li,22222,Herons\n", ""),
    "name,id\nAda Ek,11111\nBo Li,22222\nCy Oz,33333\n",
]


def statuses(classroom):
    teams = Course(classroom.root).results("toy").teams
    return {member.name: team.status for team in teams for member in team.members}


def files(classroom):
    return {path: path.read_bytes() for path in classroom.root.rglob("*") if path.is_file() and path.suffix}


def release_another(classroom, name="next"):
    releases = classroom.root / "private/releases"
    shutil.copytree(releases / "toy", releases / name)


@pytest.fixture
def released(classroom, grade):
    """The challenge has its teams, and their folders are not yet graded."""
    classroom.roster(FIRST)
    grade("release", "toy")
    classroom.write({"Herons.csv": classroom.predictions(), "Owls.csv": classroom.predictions(wrong=200)})
    return classroom


@pytest.fixture
def graded(released):
    released.grade()
    return released


def test_a_running_challenge_follows_a_move_and_that_can_be_undone(graded, grade):
    graded.configure(OPEN)
    graded.roster(MOVED)
    output = grade("toy").output
    assert "Herons: now without Bo Li" in output
    assert "Owls: now with Bo Li" in output
    for options in ["--roster", "old"], ["--roster", "old"], []:
        assert "keeps the teams" in grade("toy", *options).output
        assert statuses(graded) == AS_FIRST
    for options in ["--roster", "new"], []:
        assert "keeps the teams" not in grade("toy", *options).output
        assert statuses(graded) == AS_MOVED


@pytest.mark.parametrize("roster", CHANGES)
@pytest.mark.parametrize("situation", ["no deadline", "closed", "extended", "next is out", "graded"])
def test_a_change_that_may_be_for_the_next_challenge_is_asked_about_once(released, grade, roster, situation):
    extended = CLOSED + "extensions = { Owls = 2999-01-01T00:00:00 }"
    released.configure({"closed": CLOSED, "extended": extended, "next is out": OPEN}.get(situation, ""))
    if situation == "graded":
        released.grade()
    if situation == "next is out":
        release_another(released)
    released.roster(roster)
    before = files(released)
    asked = grade("toy", "submissions")
    assert asked.exit_code == 1
    assert "`grade toy --roster new`" in asked.output
    assert files(released) == before
    assert grade("toy", "submissions", "--roster", "old").exit_code == 0
    assert grade("toy").exit_code == 0
    assert statuses(released) == AS_FIRST


def test_a_team_that_has_handed_in_is_not_broken_up_unasked_even_before_the_deadline(graded, grade):
    graded.configure(OPEN)
    graded.roster("name,id,team\nAda Ek,11111,Herons\nBo Li,22222,Owls\nCy Oz,33333,Herons\n")
    assert grade("toy").exit_code == 1


def test_teams_entered_after_the_release_apply_and_get_their_own_keys(released):
    released.configure(OPEN)
    released.roster(REUSED)
    teams = released.grade()
    assert [member.name for member in teams["herons"].members] == ["Cy Oz"]
    assert (teams["herons"].status, teams["wolves"].status) == ("passed", "missing")


@pytest.mark.parametrize("roster", CHANGES)
def test_a_wrong_answer_can_be_taken_back(graded, grade, roster):
    results = graded.root / "reports/toy/results.json"
    before = Course(graded.root).results("toy").teams
    graded.roster(roster)
    grade("toy", "--roster", "new")
    assert results.exists() and Course(graded.root).results("toy").teams != before
    grade("toy", "--roster", "old")
    assert Course(graded.root).results("toy").teams == before


@pytest.mark.parametrize("settings", [OPEN, CLOSED])
def test_an_earlier_challenge_that_was_never_graded_blocks_no_correction(classroom, grade, settings):
    release_another(classroom, "earlier")
    classroom.roster(FIRST.replace("22222,Herons", "22222,"))
    classroom.configure(settings)
    classroom.write({"Herons.csv": classroom.predictions(), "Owls.csv": classroom.predictions(wrong=200)})
    (classroom.root / "private/course.sqlite").unlink()
    assert classroom.grade()["bo-li"].status == "missing"
    classroom.roster(FIRST)
    assert grade("toy").exit_code == (1 if settings == CLOSED else 0)
    if settings == CLOSED:
        grade("toy", "--roster", "new")
    assert statuses(classroom) == AS_FIRST


def test_a_roster_from_before_the_deadline_is_not_lost_under_the_next_one(released, grade):
    released.configure(OPEN)
    release_another(released)
    released.roster(MOVED)
    assert "Is that meant for toy?" in grade("teams", "toy").output
    released.configure(CLOSED)
    released.roster(REUSED)
    assert "An earlier roster, from before the deadline" in grade("toy", "--roster", "old").output
    assert grade("toy", "submissions", "--roster", "new").exit_code == 0
    assert grade("toy").exit_code == 0
    assert statuses(released) == AS_MOVED


def test_grades_leave_as_graded_while_the_question_is_open(graded, grade):
    graded.roster(MOVED)
    for command in ["export", "toy", "mail"], ["publish", "toy"], ["course"]:
        done = grade(*command)
        assert (done.exit_code, "Is that meant for toy?" in done.output) == (0, True)
    assert "22222,Bo Li,,70,passed" in (graded.root / "reports/gradebook.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("roster", "changed"),
    [
        (FIRST.replace("Ada Ek", "Ada Eck"), {"Ada Eck": "passed"}),
        (FIRST.replace("22222", "22223"), {}),
        (FIRST.replace("11111", "x").replace("33333", "11111").replace(",x,", ",33333,"), {}),
        (FIRST.replace("Herons", "HERONS"), {}),
        (FIRST + "Di Um,44444,\n", {"Di Um": "missing"}),
    ],
)
def test_a_correction_that_moves_nobody_applies_to_a_past_challenge_too(graded, grade, roster, changed):
    release_another(graded)
    graded.roster(roster)
    assert grade("course").exit_code == 0
    assert grade("toy").exit_code == 0
    expected = {
        name: status for name, status in AS_FIRST.items() if name != "Ada Ek" or "Ada Eck" not in changed
    }
    assert statuses(graded) == expected | changed


def test_a_first_roster_fills_in_teams_but_does_not_overrule_what_they_said(classroom, grade):
    classroom.write({"Herons.csv": classroom.predictions(), "x/p.csv": classroom.predictions(wrong=200)})
    classroom.write({"x/team.toml": 'members = ["Cy Oz (33333)"]'})
    classroom.grade()
    classroom.roster(MOVED)
    assert grade("toy").exit_code == 1
    classroom.roster(FIRST)
    assert set(classroom.grade()) == {"herons", "x"}
    assert statuses(classroom) == AS_FIRST


def test_a_wrong_roster_that_is_applied_and_then_replaced_leaves_nothing_behind(graded, grade):
    graded.roster(right := FIRST + "Di Um,44444,\n")
    graded.write({"Di Um.csv": graded.predictions(4)})
    before = graded.grade()
    graded.roster(
        "name,id,team\nAda Ek,11111,Owls\nBo Li,22222,Larks\nCy Oz,33333,Wrens\nDi Um,44444,Wrens\n"
    )
    graded.grade(roster="new")
    graded.roster(right)
    assert graded.grade(roster="new") == before


def test_a_first_roster_can_be_taken_back(classroom, grade):
    grade("release", "toy")
    classroom.roster(FIRST)
    assert len(classroom.grade()) == 2
    assert classroom.grade(roster="old") == {}


def test_a_new_team_does_not_take_over_a_hand_in_of_its_name(graded, grade):
    graded.write({"Larks/p.csv": graded.predictions(), "Larks/team.toml": 'members = ["Di Um (44444)"]'})
    graded.grade()
    graded.roster(FIRST + "Ed Yu,55555,Larks\n")
    assert "Is that meant for toy?" in grade("toy").output


def test_a_hand_in_that_names_a_student_who_had_already_left_is_held(released):
    released.configure(OPEN)
    released.roster(MOVED)
    released.write({"Herons.toml": 'members = ["Ada Ek (11111)", "Bo Li (22222)"]'})
    assert released.grade()["herons"].status == "held"


def test_a_move_before_any_hand_in_holds_nobody(classroom, grade):
    classroom.configure(OPEN)
    classroom.roster(FIRST)
    grade("release", "toy")
    classroom.roster(MOVED)
    classroom.write({"Bo Li.csv": classroom.predictions(), "Ada Ek.csv": classroom.predictions()})
    assert {team.status for team in classroom.grade().values()} == {"passed"}


def test_a_student_whose_id_and_team_change_at_once_stays_one_student(graded, grade):
    graded.roster(MOVED.replace("22222", "22223"))
    grade("toy", "--roster", "old")
    assert "2 of 3 students" in grade("course").output


def test_an_extension_follows_a_team_through_a_change_of_its_name(graded):
    graded.configure(OPEN + "extensions = { Herons = 2999-02-02T00:00:00 }")
    graded.roster(FIRST.replace("Herons", "Wrens"))
    team = graded.grade()["herons"]
    assert (team.team, team.status, team.deadline.month) == ("Wrens", "passed", 2)


def test_a_student_who_has_left_the_course_still_gets_the_mail(graded, grade):
    graded.roster(FIRST.replace("team", "team,email").replace("Herons", "Herons,ada@example.org", 1))
    grade("toy")
    graded.roster("name,id,team\nCy Oz,33333,Owls\n")
    grade("export", "toy", "mail")
    assert b"ada@example.org" in (graded.root / "reports/toy/exports/mail/herons.eml").read_bytes()
