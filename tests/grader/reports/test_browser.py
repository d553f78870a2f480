import shutil
from dataclasses import replace

import numpy as np
import pytest

from grader import Member, Schema, Text
from grader.model.settings import Settings
from grader.render import render
from grader.reports import render_instructor, render_public, render_team
from grader.reports.gradebook import Grade, Gradebook, Row

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed.")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()


def test_the_leaderboard_sorts_and_filters(page, results):
    def names():
        return page.locator(".board tbody tr:visible .name > a:first-child").all_inner_texts()

    page.set_content(render_instructor(results))
    page.get_by_role("button", name="accuracy").click()
    assert names()[:5] == ["Herons", "Kites", "Owls", "Wrens", "Rooks"]
    page.get_by_role("button", name="accuracy").click()
    assert names()[:5] == ["Wrens", "Owls", "Herons", "Kites", "Rooks"]
    page.get_by_role("button", name="Team").click()
    assert names() == sorted(team.team for team in results.teams)
    page.fill("#filter", "Mára 0765 failed")
    assert names() == ["Wrens"]


def test_pages_fit_a_phone(page, results, make_team):
    team = make_team("W" * 80, method="x" * 300, comment="y" * 300)
    results = replace(results, teams=(team, *results.teams))
    page.set_viewport_size({"width": 360, "height": 700})
    for html in render_instructor(results), render_team(results, team), render_public(results):
        page.goto("about:blank")
        page.set_content(html.replace("<details", "<details open"))
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_large_gradebook_keeps_its_header_and_finds_a_student(page, results):
    rows = [Row(Member(f"Student {n}", f"0{7000 + n}"), (Grade("passed", 80),) * 6) for n in range(300)]
    book = Gradebook((results,) * 6, Settings(), rows=tuple(rows))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("about:blank")
    page.set_content(render("gradebook.html", title="Learning", book=book))
    corner = page.locator("thead th").first
    before = corner.bounding_box()
    page.evaluate("document.querySelector('.scroll').scrollTo(200, 5000)")
    assert corner.bounding_box() == before
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.fill("#filter", "07123")
    assert page.locator("tbody tr:visible bdi").all_inner_texts() == ["Student 123"]


def test_diagnostics_show_all_their_figures_on_a_phone(page, results, make_team):
    answers = np.array(["two men"] * 20, object)
    team = make_team("Herons", diagnostics=Text(Schema("text", 20, "y")).diagnose(answers, answers, answers))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("about:blank")
    page.set_content(render_team(replace(results, teams=(team,)), team))
    cells = page.locator(".exhibit td.number").all()
    assert len(cells) == 10
    assert max((box := cell.bounding_box())["x"] + box["width"] for cell in cells) <= 360
