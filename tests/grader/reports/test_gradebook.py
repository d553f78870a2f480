import re

import openpyxl
import pytest

from grader import Course, release_challenge
from grader.course.release import Release

MARA, OMAR, LI = "Mara Lindqvist (0111)", "Omar Aziz (0222)", "Li Wei (0333)"


@pytest.fixture
def term(toy, grade):
    """Grades teams, each a number of mistakes and its members, and returns the gradebook's lines."""

    def term(**challenges):
        for name, teams in challenges.items():
            source = (toy.root / "challenges/toy.py").read_text("utf-8").replace('"toy"', f'"{name}"')
            (toy.root / f"challenges/{name}.py").write_text(source.replace(", quiz)", ")"), encoding="utf-8")
            release_challenge(Course(toy.root), name)
            for number, (wrong, *members) in enumerate(teams):
                labels = Release.open(toy, name).truth.copy()
                labels[:wrong] ^= 1
                (folder := toy.root / name / f"t{number}").mkdir(parents=True)
                (folder / "p.csv").write_text("\n".join(map(str, labels)), encoding="utf-8")
                listed = ", ".join(
                    f'{{ name = "{m.partition(" (")[0]}", id = "{m.partition("(")[2][:-1]}" }}'
                    for m in members
                )
                (folder / "team.toml").write_text(f"members = [{listed}]", encoding="utf-8")
            grade(name, name)
        term.output = " ".join(grade("course").output.split())
        table = toy.root / "reports/gradebook.csv"
        return table.read_text("utf-8-sig").splitlines() if table.exists() else None

    return term


def test_students_are_followed_through_changing_teams(term, toy_aside):
    toy_aside()
    first = [(0, "Lindqvist, Mara", OMAR), (200, LI)]
    second = [(0, "mara lindqvist (111)"), (0, OMAR), (4, OMAR)]
    assert term(c10=first, c2=second) == [
        "id,name,email,c2,c2 status,c10,c10 status,total,passed_all,percent,grade,slip_days_left",
        "0333,Li Wei,,,absent,0,failed,0,no,0,,",
        "111,mara lindqvist,,100,passed,100,passed,200,yes,100,,",
        "0222,Omar Aziz,,,held,100,passed,100,undecided,,,",
    ]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_namesakes_are_not_guessed(term, grade, order):
    teams = {"a": [(0, LI), (200, "Li Wei (4)")], "b": [(0, "Li Wei")]}
    term(**{name: teams[name] for name in order[0]})
    term(**{name: teams[name] for name in order[1]})
    grade("b")
    assert sorted(term()[1:]) == [
        ",Li Wei,,,absent,,held,,no,,,",
        "0333,Li Wei,,100,passed,,absent,100,no,,,",
        "4,Li Wei,,0,failed,,absent,0,no,,,",
    ]
    assert "Names in several rows: Li Wei." in term.output


def test_a_mistyped_id_gives_its_owner_nothing(term):
    lines = term(a=[(200, OMAR)], b=[(0, "Mara Lindqvist (0222)")])
    assert "0222,Omar Aziz,,0,failed,,absent,0,no,,," in lines
    assert "Held, and so without points: Mara Lindqvist (b: t0)." in term.output


def test_an_open_challenge_has_no_points(term, classroom):
    classroom.configure("[challenges.a]\ndeadline = 2999-01-01T00:00:00")
    (classroom.root / "challenges/a.py").touch()
    assert term(a=[(0, MARA)])[1] == "0111,Mara Lindqvist,,,open,,undecided,,,"


def test_names_stay_text_and_nameless_teams_are_told(term, toy):
    assert term(a=[(0, "=1+<b>"), (0,)])[1].startswith(",'=1+<b>,")
    page = (toy.root / "reports/gradebook.html").read_text("utf-8")
    assert "=1+&lt;b&gt;" in page
    assert "count for nobody: t1 (a)" in page


def configure(course, text, *challenges):
    (course.root / "course.toml").write_text(text, encoding="utf-8")
    for name in challenges:
        (course.root / f"challenges/{name}.py").touch()


def endings(lines):
    """Each student's percent, grade and slip days."""
    return {line.split(",")[1]: line.split(",")[-3:] for line in lines[1:]}


def page(course):
    return (course.root / "reports/gradebook.html").read_text("utf-8")


@pytest.fixture
def toy_aside(toy):
    """The released toy is no part of the term."""
    return lambda text="", *names: configure(toy, f"{text}\n[challenges.toy]\nweight = 0", *names)


def test_weights_the_dropped_challenge_and_letters(term, toy, toy_aside):
    toy_aside("drop_lowest = 1\ngrades = { A = 90, B = 60, F = 0 }\n[challenges.a]\nweight = 2", "a")
    lines = term(a=[(0, MARA), (200, OMAR), (0, LI)], b=[(200, MARA), (0, OMAR)], c=[(200, MARA), (0, OMAR)])
    assert endings(lines) == {
        "Li Wei": ["66.67", "B", ""],  # (2 * 100 + 0) / 3, with one absence dropped
        "Mara Lindqvist": ["66.67", "B", ""],
        "Omar Aziz": ["100", "A", ""],
    }
    assert "Grades: A: 1, B: 2, F: 0." in term.output
    assert page(toy).count("<s>") == 3


@pytest.mark.parametrize(
    ("settings", "second"),
    [
        ("", [(0, MARA), (4, MARA)]),
        ("[challenges.b]\ndeadline = 2999-01-01T00:00:00Z", [(0, MARA)]),
        ("[challenges.b]\nrubric = { report = 10 }", [(0, MARA)]),
        ("[challenges.challenge3]", [(0, MARA)]),
        ("", [(0,)]),
    ],
    ids=["held", "open", "unmarked", "not released yet", "perhaps in a nameless team"],
)
def test_what_is_not_decided_is_neither_counted_nor_dropped(term, toy_aside, settings, second):
    toy_aside(f"drop_lowest = 1\ngrades = {{ A = 90, F = 0 }}\n{settings}", "b")
    assert endings(term(a=[(0, MARA)], b=second))["Mara Lindqvist"] == ["", "", ""]


def test_a_released_challenge_is_waited_for_unless_it_weighs_nothing(term, toy_aside):
    assert endings(term(a=[(0, MARA)]))["Mara Lindqvist"][0] == ""
    assert "Not graded yet: toy." in term.output
    toy_aside()
    assert endings(term())["Mara Lindqvist"][0] == "100"


def test_dropping_everything_gives_no_percentage(term, toy_aside):
    toy_aside("drop_lowest = 1")
    assert endings(term(a=[(0, MARA)]))["Mara Lindqvist"][0] == ""
    assert "drop_lowest = 1 leaves nothing" in term.output


def test_a_student_has_their_own_points_also_after_a_corrected_name(term, toy, toy_aside):
    roster = "name,id\nMara Lindqvist,0111\nOmar Aziz,0222\n"
    (toy.root / "roster.csv").write_text(roster, encoding="utf-8")
    toy_aside('[challenges.a.adjustments]\n"0111" = { points = -10, reason = "Absent from the talk." }', "a")
    term(a=[(0, MARA, OMAR)])
    (toy.root / "roster.csv").write_text(roster.replace("Mara", "Mára"), encoding="utf-8")
    assert term()[1:] == [
        "0111,Mára Lindqvist,,90,passed,90,yes,90,,",
        "0222,Omar Aziz,,100,passed,100,yes,100,,",
    ]


def test_slip_days_are_counted_down(term, toy_aside):
    late = 'deadline = 2020-01-01T00:00:00Z\nlate = { per_day = 0.1 }\ndays_late = { "0111" = 2 }'
    toy_aside(f"slip_days = 3\n[challenges.a]\n{late}", "a")
    assert endings(term(a=[(0, MARA), (0, OMAR)])) == {
        "Mara Lindqvist": ["100", "", "1"],
        "Omar Aziz": ["100", "", "3"],
    }


def test_a_simple_courses_page_mentions_nothing_that_it_does_not_use(term, toy):
    term(a=[(0, MARA)])
    text = re.sub(r"(?s)<(style|script)>.*?</\1>", "", page(toy))
    assert re.findall(r"(?i)weight|drop|slip|pending|>Grade<|letter", text) == []


def test_the_workbook_keeps_ids_and_names_as_text(term, toy, toy_aside):
    toy_aside()
    term(a=[(0, "=1+1 (0042)"), (200, "<r>x</r> (1e5)")])
    sheet = openpyxl.load_workbook(toy.root / "reports/gradebook.xlsx").active
    assert list(sheet.values)[1:] == [
        ("1e5", "<r>x</r>", None, 0, "failed", 0, "no", 0, None, None),
        ("0042", "=1+1", None, 100, "passed", 100, "yes", 100, None, None),
    ]
    assert sheet["B3"].data_type == "s"


def test_grading_makes_no_gradebook_unasked(classroom):
    classroom.write({"a.csv": classroom.predictions()})
    classroom.grade()
    assert list(classroom.root.glob("reports/gradebook*")) == []


def test_every_grading_renews_the_gradebook_or_takes_it_down(term, toy, grade):
    table = toy.root / "reports/gradebook.csv"
    term(a=[(0, MARA)], b=[(0, MARA)])
    configure(toy, "[challenges.a]\npass_points = 20\n[challenges.b]\npass_points = 10")
    assert "The gradebook is taken down" in grade("a").output
    assert [path.name for path in toy.root.glob("reports/gradebook*")] == ["gradebook.html"]
    assert "Mara" not in page(toy)
    assert "The results of b are out of date" in page(toy)
    grade("b")
    assert ",50,passed,40,passed,90," in table.read_text("utf-8-sig")


def test_a_gradebook_that_cannot_be_replaced_stops_no_grading(term, toy, grade):
    term(a=[(0, MARA)])
    (workbook := toy.root / "reports/gradebook.xlsx").unlink()
    workbook.mkdir()
    result = grade("a")
    assert result.exit_code == 0
    assert "The gradebook is out of date" in result.output
    assert "The gradebook is out of date" in page(toy)
