import pytest
from grader.plugins.canvas.download import find
from grader.plugins.canvas.exports import export_gradebook

from grader import Course, GraderError, Member

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Challenge 30 (8130),Challenge 3 (8123),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Lindqvist, Mara",4711.0,00123,mara@example.org,Lab A,4.00,{},80.00
"Aziz, Omar",4712,00124,oaziz,Lab A,,{},
"Wei, Li",4713,00125,lwei,Lab A,,EX,
"Bell, Jo",4714,00126,jbell,Lab A,,,
"Student, Test",9999,,abc,Lab A,,,
Total,,,,,4.00,,
"""
FILLED = """\
Student,ID,SIS User ID,SIS Login ID,Section,{} (8123)
    Points Possible,,,,,20.00
"Lindqvist, Mara",4711.0,00123,mara@example.org,Lab A,17.50
"Aziz, Omar",4712,00124,oaziz,Lab A,17.50
"""


def owners(samples, *names):
    found = find(samples.delivery(dict.fromkeys(names, "1")))
    return {
        each.identities[0]: (each.name, each.late, list(samples.contents(each))) for each in found.hand_ins
    }


def test_names_lateness_and_repeats(samples):
    assert owners(
        samples,
        "lindqvistmara_4711_90001_pred-1.csv",
        "lindqvistmara_4711_90002_code-2.tar.gz",
        "großjürgen_LATE_4712_90003_7654321_pred.csv",
        "weili_4713_90004_a.csv",
        "weili_4713_90005_a-1.csv",
        "LATE_anon_k3Xq9_90006_team-3f2b8a9e-1c4d-4e5f-8a6b-7c8d9e0f1a2b.toml",
    ) == {
        "canvas:4711": ("lindqvistmara", False, ["pred.csv", "code.tar.gz"]),
        "canvas:4712": ("großjürgen", True, ["7654321_pred.csv"]),
        "canvas:4713": ("weili", False, ["a.csv", "a-1.csv"]),
        "canvas:anon_k3Xq9": ("anon_k3Xq9", True, ["team.toml"]),
    }


@pytest.mark.parametrize("others", [[], ["owls_4800_90009_pred.csv"]])
@pytest.mark.parametrize(
    ("entry", "name", "file"),
    [
        ("team_7_4711_90001_pred.csv", "team_7", "pred.csv"),
        ("12_4711_90001_pred.csv", "12", "pred.csv"),
        ("weili_4711_90001_3_pred.csv", "weili", "3_pred.csv"),
        ("weili_4711_90001_1234567_pred.csv", "weili", "1234567_pred.csv"),
        ("weili_4711_90001_text.html", "weili", "text.html"),
    ],
)
def test_numbers_in_group_and_file_names(samples, others, entry, name, file):
    assert owners(samples, entry, *others)["canvas:4711"] == (name, False, [file])


@pytest.mark.parametrize(
    "names",
    [
        ["herons_2027_4_pred.csv", "owls_2027_5_pred.csv"],
        ["herons_1234567_7654321_pred.csv", "herons_1234567_7654321_code.py"],
        ["herons_1_2_pred.csv"],
        ["Owls/weili_4713_90004_a.csv", "Owls/code.py", "Larks/pred.csv"],
        ["Jo Bell_8_assignsubmission_file/weili_4713_90004_a.csv"],
    ],
)
def test_teams_own_files_are_left_alone(samples, names):
    assert owners(samples, *names) == {}


def test_a_stray_file_does_not_hide_a_download(samples):
    names = [f"{name}_471{i}_9000{i}_p.csv" for i, name in enumerate(["weili", "belljo", "bergida"])]
    assert len(owners(samples, "predictions.csv", *names)) == 3
    inside = dict.fromkeys([f"canvas/{name}" for name in (*names, "notes.txt")], "1")
    found = find(samples.delivery(inside))
    assert (list(found.hand_ins), "not as a Canvas download" in samples.told(found)) == ([], True)


def test_text_entries_links_and_a_gradebook_beside(samples):
    files = {
        "submissions/lindqvistmara_4711_text.html": "<p>We used k-NN.</p>",
        "submissions/x_5_link.html": "",
    }
    mara, other = find(samples.delivery(files, {"grades.csv": GRADEBOOK})).hand_ins
    assert (mara.text, mara.members[0].name, mara.members[0].id) == (
        "We used k-NN.",
        "Lindqvist, Mara",
        "00123",
    )
    assert "links are not followed" in samples.told(other)


def test_canvas_own_heading_is_not_the_teams_text(samples):
    page = (
        "<html><body>\n<h1>Team: Mara Lindqvist</h1>\n<div><h1>Forest</h1>We used k-NN.</div></body></html>"
    )
    [hand_in] = find(samples.delivery({"lindqvistmara_4711_text.html": page})).hand_ins
    assert hand_in.text == "Forest\nWe used k-NN."
    assert hand_in.claims is None


def test_a_gradebook_alone_is_no_team(samples):
    delivery = samples.delivery({"grades.csv": GRADEBOOK})
    assert find(delivery).used == delivery.files


@pytest.fixture
def export(samples, tmp_path):
    def export(text, challenge="challenge3", **options):
        team = samples.team(
            "Herons", Member("Omar Aziz"), Member(id="125"), points=87.5, identities=["canvas:4711"]
        )
        (tmp_path / "book.csv").write_bytes(text.encode())
        results = samples.results(team, challenge=challenge)
        outcome = export_gradebook(Course(tmp_path), results, tmp_path / "book.csv", **options)
        return outcome.files["book-filled.csv"].decode(), samples.told(outcome)

    return export


def test_only_our_grades_are_imported(export):
    text, told = export(GRADEBOOK.format("", "1.00"))
    assert text == FILLED.format("Challenge 3")
    assert all(
        part in told for part in ("Wei, Li (EX)", "as they were: Bell, Jo.", "replaced for: Aziz, Omar")
    )


def test_columns_are_put_into_canvass_order(export):
    book = "Section,Faces (1),Notes,ID,Student\n,10,,,Points Possible\nA,,x,5,Omar Aziz\n"
    assert export(book)[0] == "Student,ID,Section,Faces (1)\nPoints Possible,,,10\nOmar Aziz,5,A,8.75\n"


def test_semicolons_decimal_commas_and_split_names(export):
    book = "\ufeffLastName;FirstName;ID;Section;Faces (1)\r\n"
    book += "    Points Possible;;;;10,00\r\nAziz;Omar;5;A;{}\r\n"
    assert export(book.format(""))[0] == book.format("8,75")


@pytest.mark.parametrize("column", ["8123", "challenge 3 retake", "Challenge 3 retake (8123)"])
def test_an_ambiguous_column_is_chosen_by_option(export, column):
    book = GRADEBOOK.replace("Challenge 3 (", "Challenge 3 retake (").replace(
        "Challenge 30", "Challenge 3 quiz"
    )
    with pytest.raises(GraderError, match=r"Several columns .*quiz \(8130\), .*retake \(8123\).*--column"):
        export(book.format("", ""))
    assert export(book.format("", ""), column=column)[0] == FILLED.format("Challenge 3 retake")


def test_another_challenges_only_column_is_not_filled(export):
    with pytest.raises(GraderError, match="None of the columns"):
        export("Student,ID,Section,Challenge 2 (1)\nPoints Possible,,,10\nOmar Aziz,5,A,\n")


def test_no_maximum_no_grades(export):
    with pytest.raises(GraderError, match="Points Possible"):
        export(GRADEBOOK.replace("20.00", "0.00"))
