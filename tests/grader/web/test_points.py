"""What the server tells of deadlines, picks, saved answers and points."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from grader import Course, release_challenge
from grader.quiz import answers_text, sheet_of
from grader.util import storage

AFTERWARDS = datetime(2028, 1, 1, tzinfo=UTC)


def herons(school):
    return school.classroom.grade(now=AFTERWARDS)["herons"]


def pick(visitor, *ids):
    return visitor.post("/c/toy/picks", attempt=list(ids))


def test_an_experiment_does_not_displace_a_better_upload(school):
    team = school.visitor("Herons")
    good = team.send(school.predictions(4, 8)).json
    reply = team.send(school.predictions(37, 87)).json
    assert reply["what_counts"].startswith(f"Attempt {good['attempt']} counts now")
    assert f"Attempt {good['attempt']} counts now" in team.read(f"/c/toy/attempts/{reply['attempt']}")
    result = herons(school)
    assert result.status == "passed"
    assert result.public_score == pytest.approx(116 / 120)
    assert [round(120 * attempt.public_score) for attempt in result.attempts] == [116, 83]


@pytest.mark.parametrize(
    ("settings", "picks", "mistakes"),
    [
        ("", [], 20),
        ("", [0], 10),
        ("", [2], 30),
        ("picks = 2", [0, 2], 10),
        ("picks = 2", [1, 2], 20),
        ('counts = "best"', [], 20),
        ('counts = "last"', [], 30),
    ],
)
def test_which_upload_counts(school, settings, picks, mistakes):
    school.classroom.configure(settings)
    team = school.visitor("Herons")
    ids = [team.send(school.predictions(*each)).json["attempt"] for each in ((9, 10), (8, 20), (40, 30))]
    if picks:
        assert pick(team, *(ids[place] for place in picks)).status_code == 200
    assert herons(school).score == pytest.approx(1 - mistakes / 280)


def test_a_live_release_of_an_earlier_version_keeps_the_last_upload_also_when_replaced(school):
    manifest, record = (school.release.folder / name for name in ("handout/manifest.json", "release.json"))
    before = storage.checksum(manifest.read_bytes())
    manifest.write_bytes(manifest.read_bytes().replace(b'"counts": "chosen",', b""))
    record.write_text(
        record.read_text("utf-8").replace(before, storage.checksum(manifest.read_bytes())), "utf-8"
    )
    school.restart()
    for mistakes in 0, 28:
        school.visitor("Herons").send(school.predictions(mistakes, mistakes))
    assert herons(school).score == 0.9
    school.classroom.configure("max_team_size = 5")
    release_challenge(Course(school.root), "toy", replace=True)
    assert herons(school).score == 0.9


def test_which_pick_is_better_is_told_to_nobody_before_the_deadline(school):
    school.classroom.configure("picks = 2\ndeadline = 2027-05-01T12:00:00")
    team = school.visitor("Herons")
    ids = [team.send(school.predictions(*each)).json["attempt"] for each in ((0, 50), (40, 0))]
    assert "the best on the hidden rows will count" in school.text(pick(team, *ids))
    early = school.classroom.grade(now=school.time)["herons"]
    assert early.attempts[0].counts_for == ("predictions",)
    assert "public score" not in (school.root / "reports/toy/teams/herons.html").read_text(encoding="utf-8")
    assert herons(school).score == 1


def test_picks_are_the_teams_own_and_close_with_its_deadline(school, grade):
    school.classroom.configure("deadline = 2027-05-01T12:00:00")
    team = school.visitor("Herons")
    first, second = (team.send(school.predictions(0, n)).json["attempt"] for n in (7, 14))
    foreign = school.visitor("Owls").send(school.predictions()).json["attempt"]
    assert pick(team, foreign).status_code == 400
    assert pick(team, first, second).status_code == 400
    herons(school)
    assert f"Attempt {first} counts now: your team has picked it" in school.text(pick(team, first))
    assert "has picked another attempt" in grade("show", "toy", "Herons").output
    school.time += timedelta(days=30)
    assert pick(school.visitor("Herons"), second).status_code == 403
    assert herons(school).score == 0.975


def test_submit_picks_and_says_what_counts(school, serving, grade):
    school.visitor("Herons").send(school.predictions())
    (school.root / "p.csv").write_text(school.predictions(30), encoding="ascii")
    options = "--server", serving(school.app), "--token", school.token("Herons"), "--challenge", "toy"
    assert "it is your best on the board" in grade("submit", "p.csv", *options).output
    assert "your team has picked it" in grade("submit", "p.csv", "--pick", *options).output


def test_a_live_score_stands_only_beside_figures_of_its_rows(school):
    team = school.visitor("Herons")
    reply = team.send("".join(f"{label}\n" for label in school.release.baseline_predictions)).json
    own, baseline = re.findall(r"0\.\d+", reply["board"])
    assert own == baseline
    assert f"baseline {own}" in team.read()
    assert str(school.release.handout.manifest.pass_mark) not in team.read()


def test_the_task_page_has_todays_terms_and_the_teams_own_deadline(school):
    school.classroom.configure("deadline = 2027-05-01T12:00:00")
    release_challenge(Course(school.root), "toy", replace=True)
    school.classroom.configure(
        "deadline = 2027-05-08T12:00:00\ndaily_quota = 9\npass_points = 55\n"
        "extensions.Owls = 2027-05-20T12:00:00"
    )
    page = school.visitor("Herons").read("/c/toy/task")
    assert "2027-05-01" not in page
    for part in "deadline is 2027-05-08", "up to 9 uploads", "You get 55", "The training data":
        assert part in page
    assert "deadline is 2027-05-20" in school.visitor("Owls").read("/c/toy/task")


def test_work_that_keeps_the_handouts_deadline_is_not_made_late_by_an_earlier_one(school):
    school.classroom.configure("deadline = 2027-05-01T12:00:00")
    release_challenge(Course(school.root), "toy", replace=True)
    school.visitor("Herons").send(school.predictions())
    school.classroom.configure("deadline = 2027-04-01T12:00:00")
    assert herons(school).status == "held"
    release_challenge(Course(school.root), "toy", replace=True)
    assert herons(school).status == "held"
    school.classroom.configure("deadline = 2027-04-01T12:00:00\ndays_late.Herons = 14")
    assert herons(school).status == "late"


def test_a_deadline_moved_past_an_extension_holds_for_that_team_too(school):
    school.classroom.configure("deadline = 2027-05-01T12:00:00\nextensions.Herons = 2027-04-01T12:00:00")
    school.visitor("Herons").send(school.predictions())
    assert herons(school).status == "passed"


def save(school, visitor, **answers):
    sheet = re.search(r'name="sheet" value="([^"]+)"', visitor.client.get("/c/toy/quiz").text)[1]
    return lambda: visitor.post("/c/toy/quiz", sheet=sheet, **answers)


def given(school):
    return [mark.given for mark in herons(school).quiz.marks]


@pytest.mark.parametrize("is_late", [False, True])
def test_team_mates_who_save_at_once_both_keep_their_answers(school, is_late):
    school.classroom.configure("deadline = 2027-04-01T12:00:00" * is_late)
    saves = save(school, school.visitor("1001"), q1="A"), save(school, school.visitor("1002"), q2="1/4")
    for each in saves:
        each()
    school.classroom.configure("deadline = 2027-04-01T12:00:00\nextensions.Herons = 2027-05-01T12:00:00")
    assert given(school) == ["A", "1/4"]


@pytest.mark.parametrize("student", ["1001", "1002"])
def test_a_blank_in_a_later_file_erases_no_answer(school, student):
    team, public = school.visitor("Herons"), school.release.handout.quiz
    save(school, team, q1="A", q2="0.2")()
    sheet = sheet_of(student, public)
    receipt = team.upload({"answers.txt": answers_text(sheet, public, {"q2": "1/4"})})
    assert "No answer is given" not in receipt.text
    assert given(school) == ["A", "1/4" if sheet == herons(school).quiz.sheet else "0.2"]


def test_answers_under_an_extension_given_after_publishing_wait_for_the_staff(school, grade):
    school.time = datetime(2020, 1, 1, tzinfo=UTC)
    school.classroom.configure("deadline = 2020-01-02T12:00:00")
    save(school, school.visitor("Herons"), q2="9")()
    grade("toy")
    grade("publish", "toy")
    school.time = datetime.now(UTC) + timedelta(hours=1)
    until = school.time + timedelta(days=1)
    school.classroom.configure(f"deadline = 2020-01-02T12:00:00\nextensions.Herons = {until.isoformat()}")
    save(school, school.visitor("Herons"), q2="0.25")()
    assert school.classroom.grade(now=until + timedelta(days=1))["herons"].status == "held"


def test_an_adjustment_is_shown_to_its_student_alone(school, grade):
    school.classroom.configure('adjustments.1002 = { points = -10, reason = "Missed the talk." }')
    school.visitor("1001").send(school.predictions())
    grade("toy")
    grade("publish", "toy")
    assert "Missed the talk" not in school.visitor("1001").read("/c/toy/report")
    assert "Missed the talk" not in (school.root / "reports/toy/teams/herons.html").read_text("utf-8")
    page = school.visitor("1002").read("/c/toy/report")
    assert "Missed the talk" in page
    assert "Total 60 of 100" in page


def test_the_baselines_predictions_do_not_win_on_the_public_rows_either(school):
    team = school.visitor("Herons")
    team.send(school.predictions(40, 0))
    team.send("".join(f"{label}\n" for label in school.release.baseline_predictions))
    assert herons(school).score == 1


def test_picking_late_work_keeps_the_pick_among_the_work_on_time(school):
    school.classroom.configure("deadline = 2027-04-16T12:00:00\nlate = { per_day = 0.5, max_days = 1 }")
    team = school.visitor("Herons")
    team.send(school.predictions(0, 200))
    pick(team, team.send(school.predictions(30, 0)).json["attempt"])
    school.time += timedelta(hours=30)
    team = school.visitor("Herons")
    assert pick(team, team.send(school.predictions(0, 7)).json["attempt"]).status_code == 200
    assert herons(school).points == 70


def test_first_answers_that_arrive_after_other_teams_have_the_keys_wait_for_the_staff(school, grade):
    school.time = datetime(2020, 1, 1, tzinfo=UTC)
    school.classroom.configure("deadline = 2020-01-02T12:00:00")
    save(school, school.visitor("Owls"), q2="9")()
    grade("toy")
    school.time = datetime.now(UTC) + timedelta(hours=1)
    until = school.time + timedelta(days=1)
    school.classroom.configure(f"deadline = 2020-01-02T12:00:00\nextensions.Herons = {until.isoformat()}")
    save(school, school.visitor("Herons"), q2="0.25")()
    assert school.classroom.grade(now=until + timedelta(days=1))["herons"].status == "held"
