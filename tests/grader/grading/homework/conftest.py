import csv
import html
import mailbox
import os
import re
import shutil
import sys
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

import pytest
import time_machine

import grader
from grader import Course, RunOptions, release_challenge
from grader.course.release import Release
from grader.quiz import answers_text, sheet_of, solutions

PLUGIN = '''
import numpy as np
from grader import Challenge, Dataset, Exercise, Number, hookimpl, metrics

def spread(x):
    """Return the unbiased variance of x."""
    return ((x - x.mean()) ** 2).sum() / (len(x) - 1)

def by_n(x):
    return x.var()

def reach(x):
    """Return how far the values of x lie apart at most."""
    return x.max() - x.min()

def draw(rng, size):
    return (rng.normal(size=size + 1).round(3),)

def load(seeds):
    X = seeds.rng("sample").normal(size=(800, 2)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:], y[200:])

def first_column(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

@hookimpl
def grader_challenges():
    exercises = [Exercise(spread, cases=draw, mistakes={"Divides by n": by_n}, weight=3)]
    exercises += [Exercise(reach, cases=draw)]
    return [
        Challenge("hw1", exercises=exercises, quiz=[Number("What is 1/4?", 0.25, 0.01)]),
        Challenge("toy", load, first_column, metrics.accuracy, exercises=exercises),
    ]
'''
QUIZ = "".join(f'[[questions]]\nprompt = "What is {n} + {n}?"\nright = {2 * n}\n' for n in range(1, 5))
ROSTER = """name,id,email,team
Ada Ek,10001,ada@example.org,Herons
Bo Lind,10002,bo@example.org,Owls
Cy Ozturk,10003,cy@example.org,Wrens
"""
IDS = {"ada": "10001", "bo": "10002", "cy": "10003"}
DEADLINE = datetime(2027, 4, 16, 18, tzinfo=UTC)


@pytest.fixture(scope="session")
def term_original(tmp_path_factory):
    made = Course.init(tmp_path_factory.mktemp("term") / "course")
    (made.private / "secret").write_text("5e" * 32, encoding="ascii")
    for name, text in ("challenges/hw.py", PLUGIN), ("challenges/quiz1.toml", QUIZ), ("roster.csv", ROSTER):
        (made.root / name).write_text(text, encoding="utf-8")
    for name in "quiz1", "hw1", "toy":
        release_challenge(made, name, live=name == "toy")
    return made.root


class Assignment:
    """One challenge of a course with three teams. Its exercises are `spread`, of weight 3, and `reach`."""

    SPREAD = "def spread(x):\n    return x.var(ddof=1)\n"
    BY_N = "def spread(x):\n    return (x**2).mean() - x.mean() ** 2\n"
    REACH = "def reach(x):\n    return max(x) - min(x)\n"

    def __init__(self, root, name, clock):
        self.root, self.name, self.clock = root, name, clock
        self.release = Release.open(Course(root), name)
        self.configure()

    def configure(self, text="", top="", deadline=True):
        due = f"deadline = {DEADLINE.isoformat()}\n" * deadline
        (self.root / "course.toml").write_text(f"{top}\n[challenges.{self.name}]\n{due}{text}\n", "utf-8")

    def answers(self, student, right, only=None):
        """A file with so many answers right, and the others wrong."""
        public = self.release.handout.quiz
        sheet = sheet_of(IDS[student], public)
        solved = enumerate(solutions(sheet, public, self.release.quiz_keys))
        given = {each.name: each.answer if place < right else "99" for place, each in solved}
        return {"answers.txt": answers_text(sheet, public, {name: given[name] for name in only or given})}

    def predictions(self, wrong=0):
        labels = self.release.truth.copy()
        labels[:wrong] ^= 1
        return {"predictions.csv": "".join(f"{label}\n" for label in labels)}

    def send(self, student, files, hours=-24):
        """Mail the files so many hours after the deadline."""
        mail, arrived = EmailMessage(), DEADLINE + timedelta(hours=hours)
        mail["Received"] = f"from out.example.org by mx.example.org with ESMTPS; {format_datetime(arrived)}"
        mail["From"], mail["To"], mail["Subject"] = f"{student}@example.org", "staff@example.org", self.name
        mail.set_content("Our hand-in.")
        for path, content in files.items():
            mail.add_attachment(content.encode(), "application", "octet-stream", filename=path)
        box = mailbox.mbox(self.root / "inbox.mbox")
        box.add(mail)
        box.close()

    def write(self, folder, files):
        for name, content in files.items():
            (path := self.root / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
        return self.root / folder

    def move_to(self, hours):
        self.clock.move_to(DEADLINE + timedelta(hours=hours))

    def grade(self, *paths, run=False):
        if run and (sys.platform != "linux" or not shutil.which("bwrap")):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("bubblewrap is not installed")
        paths, options = paths or list(self.root.glob("inbox.mbox")), RunOptions(workers=1) if run else None
        self.results = grader.grade(Course(self.root), self.name, paths, run=options).results
        return {team.key: team for team in self.results.teams}

    def grades(self, *paths, run=False):
        return {key: (team.status, team.points) for key, team in self.grade(*paths, run=run).items()}

    def table(self, path):
        rows = csv.DictReader((self.root / "reports" / path).read_text("utf-8-sig").splitlines())
        return {row["name"].split()[0].lower(): row for row in rows}

    def page(self, team):
        return self.words((self.root / f"reports/{self.name}/teams/{team}.html").read_text("utf-8"))

    @staticmethod
    def words(page):
        text = re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)
        return " ".join(html.unescape(text).split())


@pytest.fixture
def assignment(term_original, tmp_path, monkeypatch):
    root = shutil.copytree(term_original, tmp_path / "course").resolve()
    monkeypatch.chdir(root)
    with time_machine.travel(DEADLINE + timedelta(days=30)) as clock:
        yield lambda name: Assignment(root, name, clock)


@pytest.fixture
def quiz(assignment):
    """Homework of four questions."""
    return assignment("quiz1")


@pytest.fixture
def homework(assignment):
    """Homework of the exercises and one question."""
    return assignment("hw1")


@pytest.fixture
def toy(assignment):
    """A live challenge with data, whose exercises earn 20 points."""
    made = assignment("toy")
    made.configure("exercise_points = 20")
    return made
