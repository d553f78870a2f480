from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from grader import Bars, Bound, Figure, Member, Problem, Table
from grader.course.folder import Course
from grader.model.results import (
    Comparison,
    FileReceipt,
    Flag,
    HardRow,
    Mark,
    MetricInfo,
    Override,
    QuizResult,
    Receipt,
    Results,
    RunResult,
    TeamResult,
)

DEADLINE = datetime(2027, 4, 16, 18, tzinfo=timezone(timedelta(hours=2)))


def team(name, status="passed", **changes):
    """A team that has every part, each with a text of its own that a test can look for."""
    files = (FileReceipt("predictions.csv", 20_000, "ab" * 32, "predictions"),)
    marks = (Mark("q1", "0.25", "right", 1, 1), Mark("q2", "B", "wrong", 0, 2, "Forgot the root"))
    whole = TeamResult(
        team=name,
        key=name.lower(),
        status=status,
        members=(Member(f"Mara {name}", "01234567", "mara@example.org"), Member("Li Wei", "0765")),
        score=0.9312,
        rank=1,
        points=80.0,
        problems=(Problem("warning", "The header was skipped.", "Leave it out.", "predictions.csv:1"),),
        quiz=QuizResult(1, 3, 7, marks),
        run=RunResult("reproduced", 0.9298, "solve.py", (), "epoch 9", "differs", 0.3377),
        public_name=f"Public {name}",
        interval=(0.9261, 0.9359),
        versus_baseline=Comparison(0.0666, (0.0591, 0.0741), "better"),
        versus_leader=Comparison(-0.0123, (-0.0211, -0.0035), "worse"),
        diagnostics=(
            Table(
                "Confusion matrix", ["", "happy", "sad"], [["happy", 4711, 9], ["sad", 8, 72]], shaded=True
            ),
            Bars("Residuals", ["low", "high"], [3, 5]),
        ),
        method="We boosted stumps.",
        attempts=(
            Receipt("a1", "mail", "backup", DEADLINE - timedelta(days=2), False, "active", (), files),
            Receipt("a2", "mail", "final", DEADLINE, False, "active", ("predictions", "code"), files),
        ),
        identities=("mail:mara@example.org",),
        deadline=DEADLINE,
    )
    return replace(whole, **changes)


def graded_class():
    unscored = {"score": None, "rank": None, "interval": None, "diagnostics": (), "run": None}
    unscored |= {"versus_baseline": None, "versus_leader": None}
    code = Table("Side by side", ["Herons", "Owls"], [["if a < b:\n    fit()", "if c < d:\n    fit()"]])
    return Results(
        challenge="faces",
        title="Facial Expressions",
        course="Learning Theory",
        release="0123456789ab",
        metric=MetricInfo("accuracy", True, "The share of rows with the right label."),
        baseline=0.8646,
        baseline_interval=(0.8578, 0.8712),
        pass_mark=0.868,
        test_rows=10_000,
        pass_points=70,
        quiz_points=30,
        deadline=DEADLINE,
        teams=(
            team(
                "Herons",
                prizes=("most creative",),
                comment="Well argued.",
                attention=(Problem("warning", "Shares a member with Owls."),),
                flags=(Flag("similar_code", "Nearly the code of Owls.", (code,)),),
            ),
            team("Owls", score=0.86, rank=2, override=Override("Agreed in person.", "failed", 10.0)),
            team("Wrens", "failed", score=0.8, rank=3, points=10.0, interval=(0.79, 0.81)),
            team("Kites", "held", rank=None, points=None),
            team("Rooks", "error", points=None, **unscored),
            team("Terns", "invalid", points=10.0, problems=(Problem("error", "Too few rows."),), **unscored),
            team("Swifts", "late", points=0.0, **unscored),
            TeamResult("Larks", "larks", "missing", points=0.0),
        ),
        attention=(Problem("warning", "stray.txt belongs to no hand-in."),),
        hardest_rows=(
            HardRow("17", "angry", "Nobody is right.", Figure.pixels(np.eye(4), ["#fff000", "#000000"])),
        ),
        bound=Bound("The VC bound", "It shrinks like $1/\\sqrt{m}$.", 0.125, 1.75, 0.1354),
    )


@pytest.fixture
def results():
    return graded_class()


@pytest.fixture
def make_team():
    return team


@pytest.fixture
def bare_course(tmp_path):
    return Course(tmp_path)
