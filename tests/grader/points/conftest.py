import csv
import mailbox
import shutil
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

import pytest
import time_machine

import grader
from grader import Course, release_challenge
from grader.course.release import Release

PLUGIN = """
import numpy as np
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(800, 2)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:], y[200:], usage=["Public"] * 200 + ["Private"] * 400)

def seventy(X_train, y_train, X_test):
    return (X_test[:, 0] + X_test[:, 1] > 0) ^ (np.arange(600) % 100 >= 70)

def right(percent):
    return lambda X, y, T: ((T[:, 0] + T[:, 1] > 0) ^ (np.arange(600) % 100 >= percent)).astype(int)

@hookimpl
def grader_challenges():
    named = {"medium": right(80), "strong": right(90), "boss": right(95)}
    return [Challenge(name, load, seventy, metrics.accuracy, baselines=named) for name in ("hw1", "hw2")]
"""
ROSTER = """name,id,email,team
Ada Ek,10001,ada@example.org,Herons
Bo Lind,10002,bo@example.org,Herons
Cy Ozturk,10003,cy@example.org,Owls
Di Umar,10004,di@example.org,Wrens
"""
DEADLINES = {"hw1": datetime(2027, 4, 16, 16, tzinfo=UTC), "hw2": datetime(2027, 5, 14, 16, tzinfo=UTC)}


@pytest.fixture(scope="session")
def homework_original(tmp_path_factory):
    made = Course.init(tmp_path_factory.mktemp("homework") / "course")
    (made.private / "secret").write_text("5e" * 32, encoding="ascii")
    (made.root / "challenges/hw.py").write_text(PLUGIN, encoding="utf-8")
    (made.root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    for name in DEADLINES:
        release_challenge(made, name, live=True)
    return made.root


class Homework:
    """Two live challenges. On both sets of rows the baselines have 70, 80, 90 and 95%."""

    def __init__(self, root, command):
        self.root, self.command = root, command

    def configure(self, text):
        (self.root / "course.toml").write_text(text, encoding="utf-8")

    def predictions(self, hidden, public=None, name="hw1"):
        labels = Release.open(Course(self.root), name).truth.copy()
        labels[: 200 - round(2 * (hidden if public is None else public))] ^= 1
        labels[200 : 600 - round(4 * hidden)] ^= 1
        return "".join(f"{label}\n" for label in labels).encode()

    def send(self, student, hidden, public=None, *, hours=-24, name="hw1", files=None):
        """Mail predictions with so many per cent right, so many hours after the deadline."""
        mail, arrived = EmailMessage(), DEADLINES[name] + timedelta(hours=hours)
        mail["Received"] = f"from out.example.org by mx.example.org with ESMTPS; {format_datetime(arrived)}"
        mail["From"], mail["To"], mail["Subject"] = f"{student}@example.org", "staff@example.org", name
        mail.set_content("Our hand-in.")
        for path, content in ({"p.csv": self.predictions(hidden, public, name)} | (files or {})).items():
            mail.add_attachment(content, "application", "octet-stream", filename=path)
        box = mailbox.mbox(self.root / f"{name}.mbox")
        box.add(mail)
        box.close()

    def grade(self, name="hw1", *paths):
        paths = paths or self.root.glob(f"{name}.mbox")
        results = grader.grade(Course(self.root), name, list(paths)).results
        return {team.key: team for team in results.teams}

    def mark(self, sheet):
        (self.root / "marks.csv").write_text(sheet, encoding="utf-8")
        result = self.command("marks", "hw1", "marks.csv")
        assert result.exit_code == 0, result.output

    def table(self, path):
        rows = csv.DictReader((self.root / "reports" / path).read_text("utf-8-sig").splitlines())
        return {row["name"].split()[0].lower(): row for row in rows}

    def points(self, name="hw1"):
        """Each student's points in grades.csv, after grading."""
        self.grade(name)
        rows = self.table(f"{name}/grades.csv")
        return {student: float(row["points"]) if row["points"] else None for student, row in rows.items()}


@pytest.fixture
def homework(homework_original, tmp_path, monkeypatch, grade):
    root = shutil.copytree(homework_original, tmp_path / "course").resolve()
    monkeypatch.chdir(root)
    with time_machine.travel(datetime(2027, 7, 1, tzinfo=UTC)):
        yield Homework(root, grade)
