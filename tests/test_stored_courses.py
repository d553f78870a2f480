"""Courses that earlier versions wrote still open, and grade to the same results. Never edit a fixture.

Each holds a simulated class whose hand-ins came by folder, mail, Moodle and the server, and one team's token.
"""

import json
import re
import zipfile
from pathlib import Path

import pytest

from grader import Course
from grader.web.app import create_app

# Wording and pictures may improve. These may not change.
OF_THE_CHALLENGE = "challenge", "release", "baseline", "pass_mark", "test_rows"
OF_A_TEAM = (
    "team",
    "key",
    "members",
    "status",
    "score",
    "rank",
    "points",
    "prizes",
    "override",
    "attempts",
    "quiz",
)


def grades(course):
    results = json.loads((course.reports("bowl") / "results.json").read_bytes())
    teams = [{field: team[field] for field in OF_A_TEAM} for team in results["teams"]]
    return [results[field] for field in OF_THE_CHALLENGE], teams


@pytest.mark.parametrize("fixture", ["course-format-1.zip"])
def test_a_stored_course_opens_whole(fixture, tmp_path, monkeypatch, grade):
    with zipfile.ZipFile(Path(__file__).parent / "fixtures" / fixture) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    course = Course.find()
    stored = grades(course)
    assert len(course.results("bowl").teams) == 7
    assert course.graded_roster("bowl") == course.roster() != ()
    for command in ["show", "bowl", "Owls"], ["course"], ["release", "bowl"], ["check", "bowl"], ["bowl"]:
        assert grade(*command).exit_code == 0
    assert grades(course) == stored

    browser = create_app(course.root).test_client()
    csrf = re.search(r'name="csrf_token" value="([^"]+)"', browser.get("/sign-in").text)[1]
    token = (tmp_path / "herons-token.txt").read_text(encoding="ascii")
    browser.post("/sign-in", data={"csrf_token": csrf, "token": token})
    assert "A parabola." in browser.get("/c/bowl/report").text
