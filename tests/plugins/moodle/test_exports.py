import io
import zipfile

import pytest
from grader.plugins.moodle.exports import export_feedback, export_worksheet

from grader import Course, GraderError, Member

PEOPLE = [
    {"number": 1, "name": "Mara O'Neil"},
    {"number": 2, "name": "Jürgen Groß", "id": "0222"},
    {"number": 3, "name": "Li Wei", "grade": "3"},
    {"number": 4, "name": "Jo Bell"},
]


@pytest.fixture
def results(samples):
    return samples.results(
        samples.team("Herons", Member("J.", "222"), points=87.5, identities=["moodle:1:mara oneil"]),
        samples.team("Owls", Member("Li Wei"), status="held", points=None, identities=["moodle:3:li wei"]),
        samples.team("Larks", Member("Sam Else"), status="failed", points=10.0),
    )


@pytest.fixture
def export(tmp_path):
    def export(results, sheet, function=export_worksheet, **options):
        course = Course(tmp_path)
        (pages := course.reports("challenge3") / "teams").mkdir(parents=True, exist_ok=True)
        for team in results.teams:
            (pages / f"{team.key}.html").write_bytes(team.team.encode())
        (tmp_path / "Grades.csv").write_bytes(sheet or b"")
        outcome = function(course, results, tmp_path / "Grades.csv" if sheet else None, **options)
        [content] = outcome.files.values()
        return content, outcome

    return export


@pytest.mark.parametrize(
    ("language", "maximum", "grade"),
    [
        ("en", "20.00", "17.50"),
        ("en", "100.000", "87.50"),
        ("de", "10,00", "8,75"),
        ("de", "10,000", "8,75"),
        ("de", "nicht gut    schön", "schön"),
    ],
)
def test_only_our_grades_are_uploaded(samples, results, export, language, maximum, grade):
    content, outcome = export(results, samples.worksheet(PEOPLE, language, maximum))
    filled = [person | {"grade": grade} for person in PEOPLE[:2]]
    filled += [person | {"grade": ""} for person in PEOPLE[2:]]
    assert content == samples.worksheet(filled, language, maximum, comments=False)
    assert all(name in samples.told(outcome) for name in ("Owls (held)", "Sam Else (Larks)", "Jo Bell"))


def test_a_groups_id_is_not_a_participants_number(samples, export):
    people = [person | {"group": group} for person, group in zip(PEOPLE, "AABB", strict=True)]
    results = samples.results(samples.team("A", identities=["moodle:3:a"]))
    assert samples.column(export(results, samples.worksheet(people))[0], "Grade") == [
        "20.00",
        "20.00",
        "",
        "",
    ]


def test_numbers_of_another_assignment_do_not_match(samples, export):
    results = samples.results(samples.team("Herons", Member("Jo Bell"), identities=["moodle:1:jo bell"]))
    content, outcome = export(results, samples.worksheet(PEOPLE))
    assert samples.column(content, "Grade") == ["", "", "", "20.00"]
    assert "another assignment's" in samples.told(outcome)


def test_locked_capped_and_replaced_grades_are_told(samples, export):
    results = samples.results(samples.team("Herons", Member("Jo Bell"), Member("Li Wei"), points=110.0))
    content, outcome = export(results, samples.worksheet([PEOPLE[2], PEOPLE[3] | {"changeable": "No"}]))
    assert samples.column(content, "Grade") == ["20.00", ""]
    assert all(
        text in samples.told(outcome) for text in ("Locked", "Cut to the maximum", "replaced for: Li Wei")
    )


def test_an_unknown_language_needs_the_column(samples, results, export):
    sheet = (
        "Tunniste,Koko nimi,Sähköposti,Tila,Arvosana,Maksimi,"
        "Muokattu (palautus),Muokattu (arvosana),Kommentit\n"
        'Osallistuja 1,Mara O\'Neil,m@example.org,x,,"20,00",-,-,\n'
    ).encode()
    with pytest.raises(GraderError, match="--column"):
        export(results, sheet)
    content = export(results, sheet, column="arvosana")[0]
    assert samples.column(content, "Arvosana") == ["17,50"]
    assert b"Kommentit" not in content


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"20.00", b"bad    fair    good", "neither a number nor a scale"),
        (b"Jo Bell", b"Bell,Jo", "Grades.csv:5: The row has 12 cells"),
        (b"Participant 4", b"Participant 1", "two rows"),
        (b"Participant ", b"", "not a Moodle grading worksheet"),
    ],
)
def test_refusals(samples, results, export, old, new, message):
    with pytest.raises(GraderError, match=message):
        export(results, samples.worksheet(PEOPLE).replace(old, new))


@pytest.mark.parametrize(
    ("with_sheet", "names"), [(False, ["mara oneil_1"]), (True, ["Mara O Neil_1", "Jürgen Groß_2"])]
)
def test_feedback_files(samples, results, export, with_sheet, names):
    content, outcome = export(results, with_sheet and samples.worksheet(PEOPLE), export_feedback)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        pages = {name: archive.read(name) for name in archive.namelist()}
    assert pages == {f"{name}_assignsubmission_file_challenge3-feedback.html": b"Herons" for name in names}
    assert "no feedback file: Larks" in samples.told(outcome)


def test_feedback_is_refused_where_numbers_clash(samples, export):
    results = samples.results(*(samples.team(name, identities=[f"moodle:1:{name}"]) for name in "ab"))
    with pytest.raises(GraderError, match="numbers overlap"):
        export(results, None, export_feedback)


def test_group_mates_get_their_own_points_and_the_same_page(samples, export):
    people = [person | {"group": "A"} for person in PEOPLE[2:]]
    team = samples.team(
        "A", Member("Li Wei"), Member("Jo Bell"), own={"Jo Bell": 45}, identities=["moodle:9:a"]
    )
    results, sheet = samples.results(team), samples.worksheet(people)
    assert samples.column(export(results, sheet)[0], "Grade") == ["20.00", "9.00"]
    with zipfile.ZipFile(io.BytesIO(export(results, sheet, export_feedback)[0])) as archive:
        assert list(map(archive.read, archive.namelist())) == [b"A"]


def test_a_group_with_signs_that_was_graded_without_a_worksheet(samples, export):
    results = samples.results(samples.team("R&D", identities=["moodle:1:ramp;d"]))
    people = [person | {"group": group} for person, group in zip(PEOPLE, ["RD", "R&D"], strict=False)]
    assert samples.column(export(results, samples.worksheet(people))[0], "Grade") == ["", "20.00"]


def test_an_unknown_groups_id_is_not_an_anonymous_participants_number(samples, export):
    results = samples.results(samples.team("Old name", identities=["moodle:1:old name"]))
    sheet = samples.worksheet([{"number": 1, "group": "Owls"}])
    assert samples.column(export(results, sheet)[0], "Grade") == [""]


@pytest.mark.parametrize(
    ("status", "grade"),
    [
        ("No submission", "0.00"),
        ("Reopened", ""),
        ("Submitted for grading", ""),
        ("Draft (not submitted)", ""),
    ],
)
def test_missing_is_0_only_if_moodle_has_no_work(samples, export, status, grade):
    results = samples.results(samples.team("Jo", Member("Jo Bell"), status="missing", points=0))
    content = export(results, samples.worksheet([PEOPLE[3] | {"status": status}]))[0]
    assert samples.column(content, "Grade") == [grade]
