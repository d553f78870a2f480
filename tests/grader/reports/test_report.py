import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from markupsafe import Markup

from grader import Figure, GraderError, Member, Number, Problem, Seeds, Table
from grader.model.results import FileReceipt, Flag, HardRow, Mark, Override, QuizResult, Receipt, RunResult
from grader.quiz import freeze_quiz
from grader.registry import Registry
from grader.reports import render_instructor, render_public, render_team
from grader.reports.overview import concerns, quiz_summary


def text(page):
    return Markup(re.sub(r"<(style|script)>.*?</\1>", "", page, flags=re.S)).striptags()


@pytest.fixture
def release():
    question = Number("What is $6 \\cdot 7$?", right=42, tolerance=0.1, solution="Add **seven** sixes.")
    quiz = freeze_quiz([question], Seeds(bytes(32)), Registry(None))
    return SimpleNamespace(handout=SimpleNamespace(quiz=quiz.public), quiz_keys=quiz.keys)


def test_a_team_sees_its_whole_result(results, release):
    page = render_team(results, results.teams[0], release)
    for part in (
        *("Passed", "beats the pass mark by 0.0632", "0.9261 to 0.9359", "80 of 100", "most creative"),
        *("Well argued.", "predictions.csv:1 The header was skipped.", "Leave it out.", "4711"),
        *("Forgot the root", "Add seven sixes.", "scored 0.9298", "backup", "Counts for: predictions, code."),
        *("We boosted stumps.", "The bound is vacuous"),
    ):
        assert part in text(page)
    assert "<strong>seven</strong>" in page


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({"status": "failed", "score": 0.86799}, "misses the pass mark by 0.00001"),
        ({"status": "failed", "score": 0.868}, "equals the pass mark"),
        ({"score": 0.8680001}, "beats the pass mark by 0.0000001"),
        (
            {"score": 0.86, "override": Override("Agreed.", "failed", 10)},
            "Agreed. The rules alone gave failed",
        ),
        ({"override": Override("Four is fine.", "held", None)}, "beats the pass mark"),
        ({"status": "invalid", "score": None}, "No predictions could be read"),
        ({"status": "late", "score": None}, "Nothing arrived before the deadline"),
        ({"status": "missing", "score": None}, "no hand-in was found"),
    ],
)
def test_the_verdict_is_explained(results, make_team, changes, sentence):
    assert sentence in text(render_team(results, make_team("A", **changes)))


def test_even_an_override_cannot_show_a_team_what_is_the_instructors(results, tmp_path):
    (tmp_path / "team.html").write_text("{{ results }} {{ team }} {{ axis }} {{ scores }}", encoding="utf-8")
    for overrides in None, tmp_path:
        page = render_team(results, results.teams[0], None, overrides)
        assert "Herons" in page
        for secret in "Owls", "angry", "stray.txt", "-0.0123", "0.3377", "similar_code":
            assert secret not in page


def test_a_teams_page_does_not_depend_on_other_teams(results):
    team = results.teams[2]
    alone = replace(team, rank=1, versus_leader=None)
    assert render_team(results, team) == render_team(replace(results, teams=(alone,)), alone)


def test_while_open_the_page_is_the_same_whatever_the_result(results, make_team, release):
    results = replace(results, open_until=results.deadline)
    good = make_team("A", prizes=("best",), comment="Passed!", override=Override("Why not.", "failed", 0))
    bad = make_team("A", "failed", score=0.1, interval=None, points=0, quiz=None, run=None, diagnostics=())
    page = render_team(results, good, release)
    assert page == render_team(results, bad, release)
    assert "The header was skipped." in page
    assert "Counts for: predictions" in page
    with pytest.raises(GraderError, match="open"):
        render_public(results)


@pytest.mark.parametrize("status", ["held", "error"])
def test_no_verdict_without_a_decision(results, make_team, release, status):
    page = render_team(results, make_team("A", status), release)
    assert page == render_team(results, make_team("A", status, score=0.1, quiz=None, run=None), release)
    assert "Not graded yet" in page


def test_the_public_page_has_ranked_teams_under_their_public_names(results, make_team, tmp_path):
    teams = (
        make_team("Secret", public_name="Team 1", comment="Hush."),
        make_team("Kites", "held", rank=None),
    )
    (tmp_path / "public.html").write_text("{{ results }} {{ teams }}", encoding="utf-8")
    for overrides in None, tmp_path:
        page = render_public(replace(results, teams=teams), overrides)
        assert "Team 1" in page
        assert "0.9312" in page
        for secret in (
            "Secret",
            "secret",
            "Kites",
            "Mara",
            "01234567,",
            "example.org",
            "Hush",
            "angry",
            "stumps",
        ):
            assert secret not in page


def test_the_instructor_sees_everything(results):
    page = text(render_instructor(results))
    for part in (
        *("2 of 8 teams", "stray.txt", "Shares a member with Owls.", "Nearly the code of Owls.", "if c < d:"),
        *("Too few rows.", "+0.0666", "-0.0123", "0.3377", "Agreed in person.", "most creative", "angry"),
        *("7 × Forgot the root", "We boosted stumps.", "1.75 vacuous"),
    ):
        assert part in page
    assert "not checked" not in page


def test_an_unchecked_deadline_is_stated(results, make_team):
    team = make_team(
        "Gulls", attempts=(Receipt("a", "folder", "gulls", None, None, "active", ("predictions",)),)
    )
    mixed = replace(results, teams=(*results.teams, team))
    assert re.search(r"The deadline was not checked for 1 team .*?: Gulls\.", text(render_instructor(mixed)))
    assert "The deadline was not checked" in render_team(mixed, team)
    assert "the deadline was not checked" in render_instructor(replace(results, deadline=None))


def test_concerns_come_by_urgency_and_an_override_settles_one(results, make_team):
    settled = make_team("Settled", "late", override=Override("Confirmed.", "held", None))
    crashed = make_team("Crashed", run=RunResult("crashed"))
    found = concerns([crashed, settled, *results.teams])
    assert [concern.team.team for concern in found] == [
        "Rooks",
        "Kites",
        "Herons",
        "Terns",
        "Swifts",
        "Crashed",
    ]


def test_success_rates_count_the_teams_that_answered(make_team):
    marks = [
        Mark("q1", "1", "right", 2, 2),
        Mark("q1", "2", "partial", 1, 2, "Half"),
        *[Mark("q1", "3", "wrong", 0, 2)] * 2,
        Mark("q1", "4", "wrong", 0, 2),
        Mark("q1", None, "blank", 0, 2),
    ]
    (summary,) = quiz_summary([make_team("A", quiz=QuizResult(mark.points, 2, 1, (mark,))) for mark in marks])
    assert (summary.success, summary.mistakes, summary.answers) == (0.3, [("Half", 1)], [("3", 2)])


def test_a_class_without_hand_ins_has_pages(results):
    empty = replace(results, teams=(), attention=(), hardest_rows=(), bound=None)
    assert "No hand-in has arrived yet." in render_instructor(empty)
    assert "Teams0" in text(render_public(empty)).replace(" ", "")


def test_peoples_text_stays_text_and_nothing_is_fetched(results, make_team):
    odd = '"><img src=x>{{ 7*7 }} ![](y) Müller-李'
    problem, table = Problem("error", odd, odd, odd), Table(odd, [odd], [[odd, odd + "\n"]], odd)
    team = make_team(
        odd,
        key="odd",
        members=(Member(odd, odd, odd),),
        **dict.fromkeys(["public_name", "method", "comment"], odd),
        **dict.fromkeys(["problems", "attention"], (problem,)),
        prizes=(odd,),
        diagnostics=(table,),
        flags=(Flag(odd, odd, (table,)),),
        override=Override(odd, "failed", 0),
        quiz=QuizResult(0, 1, 1, (Mark(odd, odd, "wrong", 0, 1, odd),)),
        run=RunResult("crashed", None, odd, (problem,), odd),
        attempts=(Receipt(odd, odd, odd, None, None, "active", (odd,), (FileReceipt(odd, 1, "0", odd),)),),
    )
    rows = (HardRow(odd, odd, odd, Figure(odd, "data:,")),)
    results = replace(results, title=odd, course=odd, teams=(team,), hardest_rows=rows)
    for page in render_instructor(results), render_team(results, team), render_public(results):
        assert odd in text(page)
        assert "<img src=x" not in page
        assert not re.search(r'https?:|url\(|@import|src="(?!data:)', page)
