"""A slip in team.toml or answers.txt must not send a grade to the wrong student."""

import pytest

from grader.quiz import sheet_of

ROSTER = "name,id\nMara Lindqvist,101\nOmar Aziz,102\nJürgen Groß,103\n"


def hand_in(classroom, folder, *members, answers=None):
    """A member is "name/id/email", or less."""
    entries = (zip(("name", "id", "email"), member.split("/"), strict=False) for member in members)
    listed = ", ".join("{" + ", ".join(f'{k} = "{v}"' for k, v in entry) + "}" for entry in entries)
    files = {"predictions.csv": classroom.predictions(), "answers.txt": answers}
    files["team.toml"] = members and f"members = [{listed}]"
    classroom.write({f"{folder}/{name}": text for name, text in files.items() if text})


def grades(classroom):
    return {m.id or m.name: team.points for team in classroom.grade().values() for m in team.members}


@pytest.mark.parametrize("written", ["Mara Lindqvist/102", "Mara Lindqvist/110", "Lindqvist, Mara/k101"])
def test_the_name_decides_over_a_mistyped_id(classroom, written):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", written, "Juergen Gross")
    assert grades(classroom) == {"101": 70, "102": 0, "103": 70}
    assert "the name decided" in classroom.grade()["a"].attention[0].message
    hand_in(classroom, "b", "Omar Aziz/102")
    assert grades(classroom) == {"101": 70, "102": 70, "103": 70}


def test_a_namesake_with_another_id_is_another_student(classroom):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", "Mara Lindqvist/101")
    hand_in(classroom, "b", "Mara Lindqvist/777")
    assert grades(classroom) == {"101": 70, "777": 70, "102": 0, "103": 0}


@pytest.mark.parametrize(("written", "points"), [("110", 100), ("102", None)])
def test_the_sheet_of_a_mistyped_id_counts_unless_it_is_anothers(classroom, written, points):
    classroom.roster(ROSTER)
    hand_in(classroom, "a", f"Mara Lindqvist/{written}", answers=classroom.answers(written))
    assert grades(classroom)["101"] == points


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
