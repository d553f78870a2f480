"""A simulated class uploads to `grade serve` on 127.0.0.1, which is killed and restarted halfway.

Exits with 1 if a receipted upload is lost or a quota is exceeded.
"""

import argparse
import csv
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Lock

import numpy as np

import grader
from grader import Course, release_challenge
from grader.course.release import Release
from grader.teams.placing import Placer
from grader.teams.register import open_register
from grader.teams.tokens import Tokens
from grader.util import storage
from grader.util.files import File
from grader.web.receiving import receive
from grader.web.site import Site

CHALLENGE = """
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(11_000, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:1000], y[:1000], X[1000:], y[1000:])

def first_column(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

@hookimpl
def grader_challenges():
    return [Challenge("load", load, first_column, metrics.accuracy)]
"""
QUOTA = 2


@dataclass(frozen=True)
class Reply:
    status: int
    seconds: float
    """Of the request that was answered."""
    retries: int
    attempt: str | None
    checksum: str


def command(course: Course, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "grader", "--course", str(course.root), *arguments]


def prepare(folder: Path, teams: int) -> tuple[Course, list[str]]:
    course = Course.init(folder / "course")
    (course.root / "challenges/load.py").write_text(CHALLENGE, encoding="utf-8")
    # It is noon in this zone, so that no new day begins.
    settings = (
        f'time_zone = "Etc/GMT{time.gmtime().tm_hour - 12:+}"\n[challenges.load]\ndaily_quota = {QUOTA}\n'
    )
    (course.root / "course.toml").write_text(settings, encoding="utf-8")
    rows = [f"Student S{number},{700000 + number},Team {number // 3}\n" for number in range(3 * teams)]
    (course.root / "roster.csv").write_text("name,id,team\n" + "".join(rows), encoding="utf-8")
    release_challenge(course, "load", live=True)
    table = folder / "tokens.csv"
    subprocess.run(command(course, "tokens", "--csv", str(table)), check=True, stdout=subprocess.DEVNULL)
    rows_of_table = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    return course, list({row["team"]: row["token"] for row in rows_of_table}.values())


def fill(course: Course, days: int) -> None:
    """One upload per team on each of the `days` before today."""
    served, rng = Site(course.root).served("load"), np.random.default_rng(0)
    with open_register(course) as register:
        records = register.records("load")
        accounts = {
            Placer(records).team_for(t.account): t.account for t in Tokens(register.database).all().values()
        }
        for day in range(days, 0, -1):
            for account in accounts.values():
                files = [File.of("predictions.csv", guess(served.release.truth, rng))]
                receive(served, register, account, files, datetime.now(UTC) - timedelta(day), 10**6, Lock())


def guess(truth: np.ndarray, rng: np.random.Generator) -> bytes:
    labels = truth ^ (rng.random(len(truth)) < rng.uniform(0.05, 0.4))
    return "\n".join(map(str, labels.tolist())).encode()


def start(course: Course, port: int) -> tuple[subprocess.Popen[str], int]:
    process = subprocess.Popen(
        command(course, "serve", "--port", str(port)), stdout=subprocess.PIPE, text=True
    )
    for line in process.stdout or ():
        if listening := re.search(r"http://127.0.0.1:(\d+)", line):
            return process, int(listening[1])
    sys.exit("The server did not start.")


def upload(port: int, token: str, body: bytes) -> Reply:
    """Tries again while the server is down, as a team would."""
    for retries in range(120):
        connection, began = http.client.HTTPConnection("127.0.0.1", port, timeout=60), time.monotonic()
        try:
            place = "/api/challenges/load/uploads?file=predictions.csv"
            connection.request("POST", place, body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            attempt = json.load(response).get("attempt")
            return Reply(response.status, time.monotonic() - began, retries, attempt, storage.checksum(body))
        except (OSError, http.client.HTTPException):
            time.sleep(0.5)
        finally:
            connection.close()
    raise TimeoutError("The server stayed down.")


def run(course: Course, tokens: list[str], seconds: float) -> list[Reply]:
    """Each team tries once more than its quota allows, at random moments."""
    truth = Release.open(course, "load").truth

    def team(number: int) -> list[Reply]:
        rng, replies = np.random.default_rng(number), []
        for moment in np.sort(rng.uniform(0, seconds, QUOTA + 1)):
            time.sleep(max(0, began + moment - time.monotonic()))
            replies.append(upload(port, tokens[number], guess(truth, rng)))
        return replies

    process, port = start(course, 0)
    try:
        with ThreadPoolExecutor(len(tokens)) as pool:
            began = time.monotonic()
            pending = pool.map(team, range(len(tokens)))
            time.sleep(seconds / 2)
            process.kill()
            process.wait()
            process, _ = start(course, port)
            print(f"Killed after {seconds / 2:g} s, and back after {time.monotonic() - began:.1f} s.")
            return [reply for replies in pending for reply in replies]
    finally:
        process.kill()
        process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--history", type=int, default=0, help="Earlier uploads per team.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        course, tokens = prepare(Path(folder), options.teams)
        fill(course, options.history)
        replies = run(course, tokens, options.seconds)
        teams = grader.grade(course, "load").results.teams
    stored = {(attempt.id, attempt.files[0].checksum) for team in teams for attempt in team.attempts}
    lost = sum(reply.status == 201 and (reply.attempt, reply.checksum) not in stored for reply in replies)
    over = sum(len(team.attempts) > options.history + QUOTA for team in teams)
    under = sum(len(team.attempts) < options.history + QUOTA for team in teams)
    statuses = Counter(reply.status for reply in replies)
    retried = sum(reply.retries > 0 for reply in replies)
    print(f"{len(teams)} teams sent {len(replies)} uploads of 10,000 rows; {retried} met the server down.")
    print(f"Receipts: {statuses.pop(201, 0)}. Refused: {statuses.pop(429, 0)}. Other: {statuses.total()}.")
    print(f"Receipts lost: {lost}. Teams over their quota: {over}. Teams short of it: {under}.")
    for label, wanted in ("All answers", (201, 429)), ("Receipts", (201,)):
        times = [reply.seconds for reply in replies if reply.status in wanted]
        print(
            "{}: median {:.3f} s, p95 {:.3f} s, most {:.3f} s.".format(
                label, *np.percentile(times, [50, 95, 100])
            )
        )
    return int(bool(lost or over or under or statuses))


if __name__ == "__main__":
    sys.exit(main())
