"""Downloads of one assignment, one after another, as the teacher gives them."""

import zipfile

import pytest

SUBMITTED, LATE = "Submitted for grading", "Submitted for grading - 3 hours late"
DRAFT, REOPENED = "Draft (not submitted)", "Reopened - 10 days 3 hours late"
DEADLINE = "deadline = 2021-04-16T18:00:00"
ROSTERS = [None, "name,id\nLi Wei,0111\nJo Bell,0222\n", "name,id,team\nLi Wei,0111,R&D\nJo Bell,0222,Owls\n"]


@pytest.fixture
def give(classroom, samples):
    def give(status, files=True, groups=False, worksheet=True):
        """Grade a download in which Jo is on time, and return Li's teams' statuses."""
        people = [
            {"number": 7, "name": "Li Wei", "id": "0111", "status": status},
            {"number": 8, "name": "Jo Bell", "id": "0222"},
        ]
        labels = ["Ramp;D_1", "Owls_2"] if groups else ["Li Wei_7", "Jo Bell_8"]
        if groups:
            people = [
                person | {"group": group} for person, group in zip(people, ["R&D", "Owls"], strict=True)
            ]
        download, sheet = classroom.root / "download.zip", classroom.root / "Grades.csv"
        with zipfile.ZipFile(download, "w") as archive:
            for label in labels[not files :]:
                entry = zipfile.ZipInfo(f"{label}_assignsubmission_file/pred.csv", (2021, 4, 16, 17, 0, 0))
                archive.writestr(entry, classroom.predictions())
        sheet.write_bytes(samples.worksheet(people))
        teams = classroom.grade(download, *[sheet] * worksheet).values()
        return [team.status for team in teams if team.team not in ("Jo Bell", "Owls")]

    classroom.configure(DEADLINE)
    return give


@pytest.fixture
def exported(classroom, samples, grade):
    def exported():
        assert grade("export", "toy", "moodle", "Grades.csv").exit_code == 0
        return samples.column(
            (classroom.root / "reports/toy/exports/Grades-filled.csv").read_bytes(), "Grade"
        )

    return exported


@pytest.mark.parametrize(("roster", "groups"), [(0, False), (1, False), (1, True), (2, False), (2, True)])
def test_a_reopened_attempt_is_held_until_its_files_come(classroom, give, exported, roster, groups):
    if roster:
        classroom.roster(ROSTERS[roster])
    assert give(REOPENED, files=False, groups=groups) == ["held"]
    assert exported() == ["", "14.00"]
    assert give(SUBMITTED, groups=groups) == ["passed"]
    assert exported() == ["14.00", "14.00"]


@pytest.mark.parametrize("groups", [False, True])
def test_reopening_keeps_the_attempt_that_is_stored(classroom, give, exported, groups):
    if groups:
        classroom.roster(ROSTERS[1])
    give(SUBMITTED, groups=groups)
    assert give(REOPENED, files=False, groups=groups) == ["passed"]
    assert exported() == ["14.00", "14.00"]


def test_a_reopened_group_stays_one_team_without_a_roster(give):
    give(SUBMITTED, groups=True)
    assert give(REOPENED, files=False, groups=True) == ["passed"]


def test_the_files_of_a_reopened_attempt_can_come_in_a_folder(classroom, give):
    classroom.roster(ROSTERS[1])
    give(REOPENED, files=False)
    classroom.write({"Li Wei/pred.csv": classroom.predictions()})
    assert classroom.grade()["li-wei"].status == "passed"


@pytest.mark.parametrize(("status", "expected"), [(SUBMITTED, "held"), (LATE, "late")])
def test_work_that_the_download_lacks_is_not_missing(classroom, give, status, expected):
    classroom.roster(ROSTERS[1])
    assert give(status, files=False) == [expected]


def test_a_draft_that_is_submitted_in_time_counts(give):
    assert give(DRAFT) == ["held"]
    assert give(SUBMITTED) == ["passed"]


def test_a_draft_that_is_submitted_late_is_late(give):
    give(DRAFT)
    assert give(LATE) == ["late"]


@pytest.mark.parametrize("status", ["No submission", "Palautettu arvioitavaksi"])
def test_a_worksheet_that_tells_lifts_the_hold_of_one_that_does_not(give, status):
    assert give(status) == ["held"]
    assert give(LATE) == ["late"]


@pytest.mark.parametrize("groups", [False, True])
@pytest.mark.parametrize(("status", "cell"), [(LATE, "0.00"), (DRAFT, "")])
def test_no_grade_reaches_moodle_that_its_worksheet_would_change(give, exported, groups, status, cell):
    give(status, groups=groups, worksheet=False)
    assert exported() == ["", "14.00"]
    give(status, groups=groups)
    assert exported() == [cell, "14.00"]


def test_an_extension_that_is_entered_twice_is_not_doubled(classroom, give):
    status = f"{LATE} - Extension granted until: Saturday, 17 April 2021, 6:00 PM"
    assert give(status) == ["late"]
    classroom.configure(f"{DEADLINE}\nextensions = {{ '0111' = 2021-04-17T18:00:00 }}")
    assert give(status) == ["held"]


def test_an_extension_does_not_excuse_grading_without_the_worksheet(classroom, give, exported):
    classroom.configure(f"{DEADLINE}\nextensions = {{ 'Li Wei' = 2021-04-17T18:00:00 }}")
    give(LATE, worksheet=False)
    assert exported() == ["", "14.00"]
    give(LATE)
    assert exported() == ["14.00", "14.00"]
