"""A whole term through the installed commands alone, as an instructor, an author and three teams."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

# .ci/run names an environment that holds the built wheel.
PYTHON = os.environ.get("REHEARSAL_PYTHON", sys.executable)
GRADE = [PYTHON, "-m", "grader"]
DEADLINE = datetime(2021, 4, 16, 16, tzinfo=UTC)
PEOPLE = {
    "Herons": ("Mara Lindqvist", "01234567", "mara@example.org"),
    "Owls": ("Omar Aziz", "07654321", "omar@example.org"),
    "Wrens": ("Jun Takeda", "00112233", "jun@example.org"),
}
MODEL = """\
import numpy as np, pandas as pd
from sklearn.ensemble import HistGradientBoosting{kind} as Model
train, test = pd.read_csv("{train}"), pd.read_csv("{test}")
y = train.pop("{target}")
np.savetxt("predictions.csv", Model(max_iter=40, random_state=0).fit(train, y).predict(test[train.columns]))
"""


def run(folder, *arguments):
    done = subprocess.run([*GRADE, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def work(course, challenge, team, kind):
    """The team unpacks the handout, trains a model, and packs its folder."""
    with zipfile.ZipFile(course / f"handouts/{challenge}.zip") as handout:
        handout.extractall(course.parent / team)
    folder, (name, student_id, _) = course.parent / team / challenge, PEOPLE[team]
    manifest = json.loads((folder / "manifest.json").read_bytes())
    for file, text in {
        "model.py": MODEL.format(kind=kind, target=manifest["schema"]["target"], **manifest["layout"]),
        "team.toml": f'name = "{team}"\nmembers = [{{ name = "{name}", id = "{student_id}" }}]\n',
        "method.md": "Boosted trees.",
    }.items():
        (folder / file).write_text(text, encoding="utf-8")
    subprocess.run([PYTHON, "model.py"], cwd=folder, check=True)
    run(folder, "quiz")
    run(folder, "validate", "--pack")
    return folder


@contextmanager
def serving(course):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*GRADE, "serve", "--port", str(port)], cwd=course) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def teams(course, challenge):
    results = json.loads((course / f"reports/{challenge}/results.json").read_bytes())
    return {team["team"]: team for team in results["teams"]}


def statuses(course, challenge):
    return [teams(course, challenge)[team]["status"] for team in PEOPLE]


def test_a_term(tmp_path, downloads, needs_sandbox, monkeypatch):
    course = tmp_path / "course"
    run(tmp_path, "init", "course")
    (course / "private/secret").write_text("5e" * 32, encoding="ascii")
    rows = [",".join([*person, team]) for team, person in PEOPLE.items()]
    (course / "roster.csv").write_text("\n".join(["name,id,email,team", *rows]), encoding="utf-8")

    def decide(text):
        with (course / "course.toml").open("a", encoding="utf-8") as settings:
            settings.write(f"\n{text}\n")

    decide(f"[challenges.challenge1]\ndeadline = {DEADLINE.isoformat()}")
    run(course, "new", "spirals")
    for release in ["challenge1"], ["challenge2"], ["spirals", "--live"]:
        run(course, "release", *release)

    # By mail. The Owls are late until they get an extension, and the Wrens forget a file.
    for team, minutes in ("Herons", -5), ("Owls", 90):
        packed = (work(course, "challenge1", team, "Classifier") / "hand-in.zip").read_bytes()
        arrived = DEADLINE + timedelta(minutes=minutes)
        downloads.mail(course / "inbox.mbox", PEOPLE[team][2], arrived, {"hand-in.zip": packed})
    downloads.mail(course / "inbox.mbox", PEOPLE["Wrens"][2], DEADLINE, {"model.py": b"print(1 / 0)"})
    run(course, "challenge1", "inbox.mbox")
    assert statuses(course, "challenge1") == ["passed", "late", "invalid"]
    decide('[challenges.challenge1.extensions]\n"Owls" = 2021-04-17T18:00:00+02:00')
    assert "Owls: late (0 points) -> passed" in run(course, "challenge1", "--run")
    outcomes = [teams(course, "challenge1")[team]["run"]["outcome"] for team in PEOPLE]
    assert outcomes == ["reproduced", "reproduced", "crashed"]

    # A dispute.
    assert "No predictions were found" in run(course, "show", "challenge1", "00112233")
    decide('[challenges.challenge1.overrides]\n"Wrens" = { status = "passed", reason = "Shown in person." }')
    run(course, "challenge1")
    assert statuses(course, "challenge1") == ["passed"] * 3
    assert "Shown in person." in (course / "reports/challenge1/teams/wrens.html").read_text(encoding="utf-8")

    # By Moodle.
    packed = (work(course, "challenge2", "Herons", "Regressor") / "hand-in.zip").read_bytes()
    downloads.zip(course / "ML-Fritz-17.zip", {"Mara Lindqvist_41_assignsubmission_file/hand-in.zip": packed})
    people = [
        (41, *PEOPLE["Herons"][:2], "Submitted for grading"),
        (42, *PEOPLE["Owls"][:2], "No submission"),
    ]
    downloads.worksheet(course / "Grades.csv", people)
    run(course, "challenge2", "ML-Fritz-17.zip", "Grades.csv")
    assert statuses(course, "challenge2") == ["passed", "missing", "missing"]
    run(course, "export", "challenge2", "moodle", "Grades.csv")
    (filled,) = course.glob("reports/challenge2/exports/*.csv")
    assert re.findall(r",([\d.]+),20.00,", filled.read_text(encoding="utf-8-sig")) == ["14.00", "0.00"]

    # By the server.
    run(course, "tokens", "--csv", tmp_path / "tokens.csv")
    with (tmp_path / "tokens.csv").open(encoding="utf-8-sig") as issued:
        monkeypatch.setenv(
            "GRADE_TOKEN", next(r["token"] for r in csv.DictReader(issued) if r["team"] == "Herons")
        )
    folder = work(course, "spirals", "Herons", "Classifier")
    with serving(course) as address:
        run(folder, "submit", "--server", address)
    run(course, "spirals")
    run(course, "publish", "spirals")
    assert statuses(course, "spirals") == ["passed", "missing", "missing"]

    run(course, "course")
    with (course / "reports/gradebook.csv").open(encoding="utf-8-sig") as gradebook:
        passed_all = {row["id"]: row["passed_all"] for row in csv.DictReader(gradebook)}
    assert passed_all == {"01234567": "yes", "07654321": "no", "00112233": "no"}
