from dataclasses import replace
from datetime import UTC, datetime

from grader import Member, Results, TeamResult
from grader.model.people import Student
from grader.model.results import MetricInfo
from grader.render import render
from grader.reports.gradebook import build_gradebook, gradebook_csv

MARA, OMAR, LI = Member("Mara Lindqvist", "0111"), Member("Omar Aziz", "0222"), Member("Li Wei", "0333")


def graded(name, *teams):
    return Results(
        challenge=name,
        title=name,
        course="Course",
        release="r",
        metric=MetricInfo("accuracy", True),
        baseline=0.8,
        pass_mark=0.81,
        test_rows=10,
        pass_points=70,
        quiz_points=30,
        teams=tuple(
            TeamResult(f"T{i}", f"t{i}", status, tuple(members), points=points)
            for i, (status, points, *members) in enumerate(teams)
        ),
    )


def lines(book):
    return gradebook_csv(book).decode("utf-8-sig").splitlines()


def test_students_are_followed_through_changing_teams():
    first = graded("c2", ("passed", 94.0, Member("Lindqvist, Mara"), OMAR), ("failed", 10.0, LI))
    second = graded("c10", ("passed", 70.0, Member("mara lindqvist", "111")), ("held", None, OMAR))
    assert lines(build_gradebook([second, first], [Student(MARA), Student(Member("Zoe Away", "9"))])) == [
        "id,name,email,c2,c2 status,c10,c10 status,total,passed_all",
        "0333,Li Wei,,10,failed,,absent,10,no",
        "0111,Mara Lindqvist,,94,passed,70,passed,164,yes",
        "0222,Omar Aziz,,94,passed,,held,94,undecided",
        "9,Zoe Away,,,absent,,absent,,no",
    ]


def test_namesakes_are_not_guessed():
    first = graded("a", ("passed", 70.0, LI), ("failed", 0.0, replace(LI, id="4")))
    book = build_gradebook([first, graded("b", ("passed", 70.0, Member("Li Wei")))])
    assert (len(book.rows), book.count(True)) == (3, 0)
    assert "Names in several rows: Li Wei." in [problem.message for problem in book.problems]


def test_a_mistyped_id_gives_its_owner_nothing():
    results = graded("a", ("passed", 70.0, replace(MARA, id=OMAR.id)), ("missing", 0.0, OMAR))
    assert "0222,Omar Aziz,,0,missing,0,no" in lines(
        build_gradebook([results], [Student(MARA), Student(OMAR)])
    )


def test_an_open_challenge_has_no_points():
    results = replace(graded("a", ("passed", 70.0, MARA)), open_until=datetime(2030, 1, 1, tzinfo=UTC))
    assert lines(build_gradebook([results]))[1] == "0111,Mara Lindqvist,,,open,,undecided"


def test_names_stay_text_and_nameless_teams_are_told():
    book = build_gradebook([graded("a", ("passed", 70.0, Member("=1+<b>")), ("passed", 70.0))])
    page = render("gradebook.html", title="Course", book=book)
    assert lines(book)[1].startswith(",'=1+<b>,")
    assert "=1+&lt;b&gt;" in page
    assert "count for nobody: T1 (a)" in page


def test_a_student_whom_two_decided_teams_name_is_pointed_out(classroom, grade):
    for name, ids in ("ana", ["11111"]), ("ida", ["11111", "22222"]):
        files = {"team.toml": classroom.team(name, *ids), "predictions.csv": classroom.predictions()}
        classroom.write({f"{name}/{file}": content for file, content in files.items()})
    ruling = '{ accept = true, reason = "Agreed." }'
    classroom.configure(f"overrides = {{ ana = {ruling}, ida = {ruling} }}")
    assert {team.status for team in classroom.grade().values()} == {"passed"}
    assert "so without points: Student 11111 (toy: ana, ida)." in " ".join(grade("course").output.split())
