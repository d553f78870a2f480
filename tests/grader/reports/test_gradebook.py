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
        return (toy.root / "reports/gradebook.csv").read_text("utf-8-sig").splitlines()

    return term


def test_students_are_followed_through_changing_teams(term):
    first = [(0, "Lindqvist, Mara", OMAR), (200, LI)]
    second = [(0, "mara lindqvist (111)"), (0, OMAR), (4, OMAR)]
    assert term(c10=first, c2=second) == [
        "id,name,email,c2,c2 status,c10,c10 status,total,passed_all",
        "0333,Li Wei,,,absent,0,failed,0,no",
        "111,mara lindqvist,,100,passed,100,passed,200,yes",
        "0222,Omar Aziz,,,held,100,passed,100,undecided",
    ]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_namesakes_are_not_guessed(term, grade, order):
    teams = {"a": [(0, LI), (200, "Li Wei (4)")], "b": [(0, "Li Wei")]}
    term(**{name: teams[name] for name in order[0]})
    term(**{name: teams[name] for name in order[1]})
    grade("b")
    assert sorted(term()[1:]) == [
        ",Li Wei,,,absent,,held,,no",
        "0333,Li Wei,,100,passed,,absent,100,no",
        "4,Li Wei,,0,failed,,absent,0,no",
    ]
    assert "Names in several rows: Li Wei." in term.output


def test_a_mistyped_id_gives_its_owner_nothing(term):
    assert "0222,Omar Aziz,,0,failed,,absent,0,no" in term(a=[(200, OMAR)], b=[(0, "Mara Lindqvist (0222)")])
    assert "Held, and so without points: Mara Lindqvist (b: t0)." in term.output


def test_an_open_challenge_has_no_points(term, classroom):
    classroom.configure("[challenges.a]\ndeadline = 2999-01-01T00:00:00")
    (classroom.root / "challenges/a.py").touch()
    assert term(a=[(0, MARA)])[1] == "0111,Mara Lindqvist,,,open,,undecided"


def test_names_stay_text_and_nameless_teams_are_told(term, toy):
    assert term(a=[(0, "=1+<b>"), (0,)])[1].startswith(",'=1+<b>,")
    page = (toy.root / "reports/gradebook.html").read_text("utf-8")
    assert "=1+&lt;b&gt;" in page
    assert "count for nobody: t1 (a)" in page
