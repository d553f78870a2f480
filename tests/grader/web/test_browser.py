import os
import shutil
from datetime import UTC, datetime

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(viewport={"width": 360, "height": 700})


def test_a_team_signs_in_corrects_a_mistake_and_climbs_the_board(page, school, serving):
    def visit(link):
        page.get_by_role("link", name=link, exact=True).click()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    def upload(content):
        visit("Hand in")
        file = {"name": "predictions.csv", "mimeType": "text/csv", "buffer": content.encode()}
        page.get_by_label("Your zip").set_input_files(file)
        page.get_by_role("button", name="Upload", exact=True).click()
        page.wait_for_url("**/attempts/*")
        return page.locator(".notice").inner_text()

    def board():
        visit("Leaderboard")
        return [
            "you" if row.get_by_text("you").count() else row.locator("bdi").inner_text()
            for row in page.locator("tbody tr").all()
        ]

    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    school.time = datetime.now(UTC)
    school.visitor("Owls").upload({"p.csv": school.predictions(6), "team.toml": "public_name = 'Owls'"})
    page.goto(serving(school.app))
    page.get_by_label("Token").fill(school.token("Herons"))
    page.get_by_role("button", name="Sign in").click()
    visit("toy")

    told = upload(school.predictions()[:-2])
    assert "cannot be scored" in told and "399" in told
    assert board() == ["Owls", "Baseline"]
    assert "0.5000" in upload(school.predictions(60))
    assert board() == ["Owls", "Baseline", "you"]
    assert "moved you up" in upload(school.predictions(1))
    assert board() == ["you", "Owls", "Baseline"]

    visit("Quiz")
    page.locator("#answer-q2").fill("1/4")
    page.get_by_role("button", name="Save answers").click()
    page.wait_for_url("**/attempts/*")
    visit("Quiz")
    assert page.locator("#answer-q2").input_value() == "1/4"
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    assert complaints == []
