"""A slip in team.toml or answers.txt must not send a grade to the wrong student."""

import csv
import re
from itertools import permutations

import pytest

from grader.quiz import sheet_of

ROSTER = "name,id\nMara Lindqvist,101\nOmar Aziz,102\nJürgen Groß,103\n"
CHAT = """
from datetime import UTC, datetime
from grader import File, Found, HandIn, Member, Source, hookimpl

def find(delivery):
    files = [File.of("p.csv", delivery.files[0].read())]
    mara = Member("Mara Lindqvist", "101", None, ("chat:1",))
    hand_in = HandIn("Herons", files, ("chat:1",), (mara,), "Herons", arrived=datetime.now(UTC){})
    return Found([hand_in], delivery.files)

@hookimpl
def grader_sources():
    return [Source("chat", find)]
"""


def hand_in(classroom, folder, *members, answers=None):
    """A member is "name/id/email", or less."""
    entries = (zip(("name", "id", "email"), member.split("/"), strict=False) for member in members)
    listed = ", ".join("{" + ", ".join(f'{k} = "{v}"' for k, v in entry) + "}" for entry in entries)
    files = {"predictions.csv": classroom.predictions(), "answers.txt": answers}
    files["team.toml"] = members and f"members = [{listed}]"
    classroom.write({f"{folder}/{name}": text for name, text in files.items() if text})


def grades(classroom):
    return {m.id or m.name: team.points for team in classroom.grade().values() for m in team.members}


def answer(grade, option, *words):
    """Answer the one open question about a member."""
    (code,) = set(re.findall(r"--new (\w+)", grade("teams", "toy").output))
    assert grade("teams", "toy", option, code, *words).exit_code == 0


def table(classroom, grade):
    """Each id's status and points. They must be the same in grades.csv and the gradebook, in one row."""
    classroom.grade()
    assert grade("course").exit_code == 0
    found = []
    for name, columns in (
        ("toy/grades", ("student_id", "status", "points")),
        ("gradebook", ("id", "toy status", "toy")),
    ):
        rows = csv.DictReader((classroom.root / f"reports/{name}.csv").read_text("utf-8-sig").splitlines())
        found.append(sorted(tuple(map(row.get, columns)) for row in rows if row[columns[0]]))
    assert found[0] == found[1]
    assert len({row[0] for row in found[0]}) == len(found[0])
    return {id: f"{status} {points}".strip() for id, status, points in found[0]}


@pytest.mark.parametrize(
    "written",
    [
        "Michael Novak/77777",
        "Michael Novak",
        "Michal Novak/10010",
        "M. Novak",
        "Michal",
        "Somebody Else/10001",
        "Petra Novak/10001",
    ],
)
def test_a_likely_match_is_a_question_and_gives_nobody_points(classroom, grade, written):
    classroom.roster("name,id\nMichal Novak,10001\nOmar Aziz,10002\n")
    hand_in(classroom, "a", written)
    hand_in(classroom, "b", "Omar Aziz/10002")
    assert table(classroom, grade).items() >= {"10001": "held", "10002": "passed 70"}.items()
    assert classroom.grade()["a"].status == "held"
    assert "10001" not in (classroom.root / "reports/toy/teams/a.html").read_text("utf-8").replace(
        written[-5:], ""
    )


@pytest.mark.parametrize("folder", ["Michael Novak", "novak_michael", "Heron"])
def test_a_folder_whose_name_is_only_similar_is_a_question(classroom, grade, folder):
    classroom.roster("name,id,team\nMichal Novak,10001,Herons\nOmar Aziz,10002,Owls\n")
    hand_in(classroom, folder)
    assert table(classroom, grade) == {"10001": "held", "10002": "missing 0"}
    (attempt,) = re.findall(r"--move (\w+)", grade("teams", "toy").output)
    grade("teams", "toy", "--move", attempt, "Herons")
    classroom.write({f"{folder}/predictions.csv": classroom.predictions(4)})
    assert table(classroom, grade) == {"10001": "passed 70", "10002": "missing 0"}


def test_a_classmates_similar_name_beside_the_id_is_a_question(classroom, grade):
    classroom.roster("name,id\nMichal Novak,10001\nMichael Novak,10002\n")
    hand_in(classroom, "a", "Michael Novak/10001")
    assert table(classroom, grade) == {"10001": "held", "10002": "held"}


def test_a_similar_name_within_a_team_is_a_question(classroom):
    classroom.roster("name,id,team\nDaniel Kim,101,Herons\n")
    hand_in(classroom, "Herons", "Daniela Kim")
    assert grades(classroom) == {"101": None, "Daniela Kim": None}


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_an_id_that_another_team_mistyped_and_corrected_is_no_question(classroom, grade, order):
    for folder, member in zip(order, ["Ines Okafor/102", "Tom Weber/102"], strict=True):
        hand_in(classroom, folder, member)
    classroom.grade()
    hand_in(classroom, order[0], "Ines Okafor/103")
    assert table(classroom, grade) == {"102": "passed 70", "103": "passed 70"}


def test_a_move_that_is_taken_back_leaves_nothing_behind(classroom, grade):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,\n")
    hand_in(classroom, "Herons")
    attempt = classroom.grade()["herons"].attempts[0].id
    grade("teams", "toy", "--move", attempt, "102")
    assert grades(classroom) == {"101": 0, "102": 70}
    grade("teams", "toy", "--move", attempt, "-")
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,Herons\n")
    grade("toy", "--roster", "new")
    assert grades(classroom) == {"101": 70, "102": 70}


def test_moving_a_roster_teams_last_attempt_keeps_the_students_who_were_put_there(classroom, grade):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,Owls\nJo Bell,103,Owls\n")
    hand_in(classroom, "Herons")
    attempt = classroom.grade()["herons"].attempts[0].id
    grade("teams", "toy", "--put", "103", "Herons")
    grade("teams", "toy", "--move", attempt, "Owls")
    assert grades(classroom) == {"101": 0, "102": 70, "103": 0}


def test_the_answer_is_stored_and_can_be_changed(classroom, grade):
    classroom.roster("name,id\nMichal Novak,10001\n")
    hand_in(classroom, "a", "Michael Novak/77777")
    classroom.grade()
    (code,) = re.findall(r"`grade teams toy --same (\w+) 10001`", grade("teams", "toy").output)
    assert (
        "Michael Novak (77777) is Michal Novak (10001)"
        in grade("teams", "toy", "--same", code, "10001").output
    )
    classroom.write({"a/predictions.csv": classroom.predictions(4)})
    assert table(classroom, grade) == {"10001": "passed 70"}
    grade("teams", "toy", "--new", code)
    assert table(classroom, grade) == {"10001": "missing 0", "77777": "passed 70"}


def test_a_correction_of_the_roster_answers_too(classroom, grade):
    classroom.roster("name,id\nMichal Novak,10001\n")
    hand_in(classroom, "a", "Michael Novak/77777")
    classroom.grade()
    classroom.roster("name,id\nMichal Novak,10001\nMichael Novak,77777\n")
    assert table(classroom, grade) == {"10001": "missing 0", "77777": "passed 70"}


@pytest.mark.parametrize(
    "written",
    ["Juergen Gross", "Groß, Jürgen", "Jurgen Gross/0103", "J. Groß/103", "J³rgen Groß/103", "Joe Groß/103"],
)
def test_another_spelling_is_no_question(classroom, written):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", written)
    assert grades(classroom) == {"101": 0, "102": 0, "103": 70}


def test_another_students_id_holds_both_until_the_staff_answer(classroom, grade):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", "Mara Lindqvist/102")
    assert table(classroom, grade) == {"101": "held", "102": "held", "103": "missing 0"}
    answer(grade, "--same", "Mara Lindqvist")
    assert grades(classroom) == {"101": 70, "102": 0, "103": 0}


def test_a_slip_in_the_id_of_a_verified_member_is_no_question(classroom):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,Owls\n")
    hand_in(classroom, "Herons", "Mara Lindqvist/102")
    assert grades(classroom) == {"101": 70, "102": 0}


def test_a_namesake_does_not_hold_up_the_student_who_has_handed_in(classroom, grade):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", "Mara Lindqvist/101")
    hand_in(classroom, "b", "Mara Lindqvist/777")
    assert grades(classroom) == {"101": 70, "777": None, "102": 0, "103": 0}
    answer(grade, "--new")
    assert grades(classroom) == {"101": 70, "777": 70, "102": 0, "103": 0}


def test_namesakes_without_ids_are_asked_about_team_by_team(classroom, grade):
    classroom.roster("name,id\nLi Wei,101\nLi Wei,102\n")
    hand_in(classroom, "a", "Li Wei")
    hand_in(classroom, "b", "Li Wei")
    classroom.write({"b/predictions.csv": classroom.predictions(200)})
    classroom.grade()
    first, second = re.findall(r"--new (\w+)", grade("teams", "toy").output)
    assert "ambiguous" in grade("teams", "toy", "--same", first, "Li Wei").output
    grade("teams", "toy", "--same", first, "102", "--same", second, "101")
    assert table(classroom, grade) == {"101": "failed 0", "102": "passed 70"}


@pytest.mark.parametrize(("written", "points"), [("110", 100), ("102", None)])
def test_the_sheet_of_a_mistyped_id_counts_unless_it_is_anothers(classroom, grade, written, points):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", f"Mara Lindqvist/{written}", answers=classroom.answers(written))
    classroom.grade()
    answer(grade, "--same", "101")
    assert grades(classroom)["101"] == points


def test_a_student_whom_another_team_claims_has_one_grade(classroom, grade):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,Owls\n")
    hand_in(classroom, "Herons")
    hand_in(classroom, "Owls", "Omar Aziz/102", "Mara Lindqvist/101")
    classroom.write({"Owls/predictions.csv": classroom.predictions(200)})
    assert table(classroom, grade) == {"101": "passed 70", "102": "held"}
    classroom.configure('overrides.Owls = { accept = true, reason = "Agreed." }')
    assert table(classroom, grade) == {"101": "passed 70", "102": "failed 0"}


def test_equal_claims_stay_a_question_until_the_student_is_put_into_a_team(classroom, grade):
    hand_in(classroom, "a", "Mara Lindqvist/101", "Omar Aziz/102")
    hand_in(classroom, "b", "Mara Lindqvist/101", "Jo Bell/103")
    classroom.write({"b/predictions.csv": classroom.predictions(200)})
    assert table(classroom, grade) == dict.fromkeys(["101", "102", "103"], "held")
    accept = '{ accept = true, reason = "Agreed." }'
    classroom.configure(f"overrides = {{ a = {accept}, b = {accept} }}")
    assert table(classroom, grade) == {"101": "held", "102": "passed 70", "103": "failed 0"}
    classroom.configure("")
    grade("teams", "toy", "--put", "101", "b")
    assert table(classroom, grade) == {"101": "failed 0", "102": "passed 70", "103": "failed 0"}
    grade("teams", "toy", "--put", "101", "-")
    assert table(classroom, grade)["101"] == "held"


@pytest.mark.parametrize("order", [*permutations(["Li Wei/101", "W. Li/102", "Wei Li/102"])])
def test_one_id_has_one_row(classroom, grade, order):
    for folder, member in zip("abc", order, strict=True):
        hand_in(classroom, folder, member)
    assert table(classroom, grade) == {"101": "passed 70", "102": "held"}


def test_without_a_roster_one_id_under_two_names_holds_both(classroom, grade):
    hand_in(classroom, "a", "Mara Lindqvist/102")
    hand_in(classroom, "b", "Omar Aziz/102")
    assert table(classroom, grade) == {"102": "held"}
    assert {team.status for team in classroom.grade().values()} == {"held"}


def test_two_hand_ins_of_one_team_can_be_joined_and_parted(classroom, grade):
    for folder in "ab":
        hand_in(classroom, folder, "Mara Lindqvist/101", "Omar Aziz/102")
    attempt = classroom.grade()["b"].attempts[0].id
    grade("teams", "toy", "--move", attempt, "a")
    assert table(classroom, grade) == {"101": "passed 70", "102": "passed 70"}
    grade("teams", "toy", "--move", attempt, "-")
    assert set(classroom.grade()) == {"a", "b"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--same", "abc", "101"], "No member has the code 'abc'"),
        (["--put", "Mara Lindquist", "a"], "Did you mean 'Mara Lindqvist'?"),
        (["--put", "102", "a", "--put", "103", "aa"], "No team is called 'aa'. Did you mean 'a'?"),
        (["--move", "12345678", "a"], "No attempt has the id"),
    ],
)
def test_a_mistyped_answer_changes_nothing(classroom, grade, words, message):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", "Mara Lindqvist/101")
    before = grades(classroom)
    assert message in grade("teams", "toy", *words).output
    assert grades(classroom) == before


def test_the_list_of_teams_says_where_each_membership_came_from(classroom, grade):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\nOmar Aziz,102,\n")
    hand_in(classroom, "Herons", "Omar Aziz")
    classroom.grade()
    listed = grade("teams", "toy").output
    assert re.search(r"Herons +herons +Mara Lindqvist +101 +roster ", listed)
    assert re.search(r"Herons +herons +Omar Aziz +102 +team.toml \(not verified\)", listed)


@pytest.mark.parametrize(
    ("name", "text", "team"),
    [
        ("params.toml", 'name = "resnet18"', "a"),
        ("model.toml", 'name = "stack"\nmembers = ["random forest", "resnet18"]', "a"),
        ("teamwork.toml", 'name = "resnet18"', "a"),
        ("herons.toml", 'name = "Herons"\nmembers = ["Mara Lindqvist"]', "Herons"),
        ("team (1).toml", 'name = "Herons"', "Herons"),
    ],
)
def test_only_a_file_about_people_names_the_team(classroom, name, text, team):
    classroom.write({"a/predictions.csv": classroom.predictions(), f"a/{name}": text})
    assert classroom.grade()["a"].team == team


@pytest.mark.parametrize(("option", "scores"), [("", [1, 0.5]), (", verified=True", [0.5])])
def test_a_source_is_not_verified_unless_it_says_so(classroom, option, scores):
    classroom.roster("name,id,team\nMara Lindqvist,101,Herons\n")
    hand_in(classroom, "Herons")
    classroom.grade()
    (classroom.root / "challenges/chat.py").write_text(CHAT.format(option), encoding="utf-8")
    (classroom.root / "message.chat").write_text(classroom.predictions(200), encoding="utf-8")
    teams = classroom.grade(classroom.root / "message.chat")
    assert [team.score for team in teams.values()] == scores
    assert teams["herons"].members[0].id == "101"


def test_one_contact_address_does_not_make_one_member(classroom):
    hand_in(classroom, "a", "Mara Lindqvist/101/us@example.org", "Omar Aziz/102/us@example.org")
    assert grades(classroom) == {"101": 70, "102": 70}


@pytest.mark.parametrize("slip", [lambda n: n[1:], lambda n: n[:-1] + "01"[n[-1] == "0"]])
def test_a_mistyped_sheet_number_is_held_and_validate_tells(classroom, grade, slip):
    sheet = str(sheet_of("101", classroom.release.handout.quiz))
    hand_in(
        classroom, "a", "Mara Lindqvist/101", answers=classroom.answers("101").replace(sheet, slip(sheet))
    )
    assert classroom.grade()["a"].status == "held"
    checked = grade("validate", "submissions/a", "--handout", "handouts/toy")
    assert (checked.exit_code, "is not the sheet of any member" in checked.output) == (1, True)


def test_without_ids_only_another_teams_sheet_is_held(classroom):
    hand_in(classroom, "owner", "Mara Lindqvist/101", answers=classroom.answers("101"))
    for folder, student in {"borrower": "101", "honest": "102", "twin1": "103", "twin2": "103"}.items():
        hand_in(classroom, folder, answers=classroom.answers(student))
    points = {key: team.points for key, team in classroom.grade().items()}
    assert points == {"owner": 100, "honest": 100, "borrower": None, "twin1": None, "twin2": None}


def test_the_sheet_tells_whose_a_nameless_hand_in_is(classroom):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", "Mara Lindqvist/101")
    hand_in(classroom, "b", answers=classroom.answers("102"))
    hand_in(classroom, "c", answers=classroom.answers("101"))
    hand_in(classroom, "d")
    assert grades(classroom) == {"101": 70, "102": 100, "103": 0}
    teams = classroom.grade()
    assert (teams["c"].status, "no student gets" in teams["d"].attention[0].message) == ("held", True)


def test_naming_a_student_does_not_reveal_their_id(classroom):
    classroom.roster("name,id\nOmar Aziz,07654321\n")
    hand_in(classroom, "a", "Omar Aziz")
    assert grades(classroom) == {"07654321": 70}
    page = (classroom.root / "reports/toy/teams/a.html").read_text(encoding="utf-8")
    assert ("Omar Aziz" in page, "7654321" in page) == (True, False)
