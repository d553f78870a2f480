from dataclasses import replace
from datetime import timedelta

import pytest
from grader.plugins.moodle.download import find

HERONS = [
    {
        "number": 4711,
        "name": "Mara O'Neil",
        "group": "Lab-1 Herons",
        "id": "0111",
        "email": "Mara@example.org",
    },
    {"number": 4712, "name": "Anna-Lena Groß", "group": "Lab-1 Herons"},
]
OWLS = [
    {"number": 58, "name": "Li Wei", "group": "Lab-2 Owls", "status": "Submitted for grading - 1 sec late"}
]
OLD = {
    "Lab-1 Herons-Mara ONeil_4711_assignsubmission_file_/pred.csv": "1",
    "Lab-1 Herons-Anna-Lena Groß_4712_assignsubmission_file_/pred.csv": "1",
    "Lab-2 Owls-Li Wei_58_assignsubmission_file_/pred.csv": "0",
}
NEW = {
    "Lab-1 Herons_58_assignsubmission_file/pred.csv": "1",
    "Lab-2 Owls_59_assignsubmission_file/pred.csv": "0",
}
LATE = "Submitted for grading - 3 hours late"
EXTENSION = "Extension granted until: Friday, 6 March 2026, 9:00 PM"


def teams(found):
    return {each.group: sorted(member.name for member in each.members) for each in found.hand_ins}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
@pytest.mark.parametrize("folder", ["", "ML-Challenge 3-77/"])
def test_every_naming_of_a_person(samples, joint, folder):
    start = f"{folder}Anna-Lena Groß_4712_assignsubmission"
    files = {
        f"{start}_file{joint}my_pred_1.csv": "1",
        f"{start}_onlinetext{joint}onlinetext.html": "<p>Team: Herons</p><p>We used k-NN.</p>",
    }
    found = find(samples.delivery(files))
    [hand_in] = found.hand_ins
    assert (hand_in.name, hand_in.text, hand_in.claims.name) == ("Anna-Lena Groß", "We used k-NN.", "Herons")
    assert samples.contents(hand_in) == {"my_pred_1.csv": b"1"}
    assert (hand_in.late, hand_in.arrived, len(found.used)) == (None, None, 2)
    assert "without a worksheet" in samples.told(found)


@pytest.mark.parametrize("files", [OLD, NEW])
@pytest.mark.parametrize("inside", [False, True])
def test_the_worksheet_gives_members_and_lateness(samples, files, inside):
    sheet = {"Grades.csv": samples.worksheet(HERONS + OWLS)}
    delivery = samples.delivery(files | sheet) if inside else samples.delivery(files, sheet)
    found = find(delivery)
    assert teams(found) == {"Lab-1 Herons": ["Anna-Lena Groß", "Mara O'Neil"], "Lab-2 Owls": ["Li Wei"]}
    assert [each.late for each in found.hand_ins] == [False, True]
    assert (set(found.used), found.problems) == (set(delivery.files), [])
    without = find(samples.delivery(files))
    assert [each.identities for each in without.hand_ins] == [each.identities for each in found.hand_ins]


def test_copies_make_one_hand_in_without_a_worksheet(samples):
    found = find(samples.delivery(OLD))
    assert teams(found) == {"Lab-1 Herons": ["Anna-Lena Groß", "Mara ONeil"], "Lab-2 Owls": ["Li Wei"]}
    backwards = find(samples.delivery(dict(reversed(OLD.items()))))
    assert [replace(each, files=()) for each in found.hand_ins] == [
        replace(each, files=()) for each in backwards.hand_ins
    ]


@pytest.mark.parametrize("names", [["Anna-Lena Groß", "Anna-Maria Roth", "Li Wei"], ["Team-A", "Team-B"]])
def test_equal_files_alone_make_no_group(samples, names):
    files = {f"{name}_{i}_assignsubmission_file_pred.csv": "1" for i, name in enumerate(names, 1)}
    assert [each.name for each in find(samples.delivery(files)).hand_ins] == names


@pytest.mark.parametrize(
    ("language", "status", "late", "draft"),
    [
        ("en", "Submitted for grading - Graded -  - ", False, False),
        (
            "en",
            "Submitted for grading - Extension granted until: Friday, 6 March 2026, 9:00 PM",
            False,
            False,
        ),
        ("en", "Submitted for grading - 2 hours 1 min late", True, False),
        ("en", "Draft (not submitted) - Assignment is overdue by: 2 days", None, True),
        ("en", "Submitted for grading – 1 min late", True, False),
        ("en", "No submission", None, False),
        ("de", "Zur Bewertung abgegeben - 3 Tage zu spät -  - ", True, False),
        ("de", "Zur Bewertung abgegeben", False, False),
        ("de", "Zur Bewertung abgegeben - 3 Tage unbekannt", None, False),
        ("de", "Entwurf (nicht abgegeben)", None, True),
        (
            "en",
            "Enviado para calificar - Plazo ampliado hasta: lunes, 9 de marzo de 2026, 18:00",
            False,
            False,
        ),
        ("en", "Enviado para calificar - Se otorgó extensión hasta: 9 de marzo de 2026, 18:00", False, False),
        ("en", "Non remis - Le devoir est en retard de : 2 jours", None, False),
        ("en", "Enviado para avaliação - 3 horas atrasado", None, False),
        ("en", "Reopened - 10 days 3 hours late -  - ", None, False),
    ],
)
def test_status(samples, language, status, late, draft):
    sheet = samples.worksheet([{"number": 7, "name": "Li Wei", "status": status}], language)
    found = find(samples.delivery({"Li Wei_7_assignsubmission_file/p.csv": "1"}, {"x.csv": sheet}))
    assert (found.hand_ins[0].late, found.hand_ins[0].draft) == (late, draft)
    assert bool(found.hand_ins[0].holds) == (late is None and not draft)


def test_another_assignments_worksheet_names_nobody(samples):
    sheet = samples.worksheet([{"number": 7, "name": "Omar Aziz"}])
    found = find(samples.delivery({"Li Wei_7_assignsubmission_file/p.csv": "1"}, {"Grades.csv": sheet}))
    assert found.hand_ins[0].members == ()
    assert "another assignment's" in samples.told(found)
    assert "fits no row" in found.hand_ins[0].holds[0].message


def test_who_submitted_but_is_not_in_the_download_is_named(samples):
    files = dict(list(NEW.items())[:1])
    found = find(samples.delivery(files, {"Grades.csv": samples.worksheet(HERONS + OWLS)}))
    assert "not in the download: Lab-2 Owls" in samples.told(found)


def test_a_reopened_attempt_is_the_same_students_once_identities_are_revealed(samples):
    def reopened(**name):
        sheet = samples.worksheet([{"number": 7}, {"number": 8, "status": "Reopened"} | name])
        files = {"Participant_7_assignsubmission_file/p.csv": "1"}
        return set(find(samples.delivery(files, {"x.csv": sheet})).hand_ins[1].identities)

    assert reopened() < reopened(name="Li Wei")


def test_anonymous_marking(samples):
    files = {f"Participant_{number}_assignsubmission_file/p.csv": "1" for number in (7, 8)}
    assert [each.name for each in find(samples.delivery(files)).hand_ins] == [
        "Participant 7",
        "Participant 8",
    ]


@pytest.mark.parametrize(
    ("label", "group"),
    [
        ("Default group", "Default group"),
        ("Grupo predeterminado", "Grupo predeterminado"),
        ("Gruppo di default", "Gruppo di default"),
        ("Oletusryhmä", "Default group"),
    ],
)
def test_the_default_group_verifies_nobody(samples, label, group):
    sheet = samples.worksheet([{"number": n, "name": f"No Group{n}", "group": group} for n in (1, 2)])
    found = find(samples.delivery({f"{label}_assignsubmission_file_p.csv": "1"}, {"Grades.csv": sheet}))
    [hand_in] = found.hand_ins
    assert hand_in.members == ()
    assert hand_in.group is None
    assert hand_in.late is False
    assert "without a Moodle group" in samples.told(found)


def test_in_the_default_group_a_strangers_extension_covers_nobody(samples):
    statuses = [LATE, f"Submitted for grading - {EXTENSION}"]
    people = [
        {"number": n, "name": f"A B{n}", "group": "Default group", "status": s}
        for n, s in enumerate(statuses)
    ]
    files = {"Default group_assignsubmission_file_p.csv": "1"}
    [hand_in] = find(samples.delivery(files, {"Grades.csv": samples.worksheet(people)})).hand_ins
    assert "late for only some" in hand_in.holds[0].message


def test_a_worksheet_alone_is_no_team(samples):
    found = find(samples.delivery({"Grades.csv": samples.worksheet(HERONS), "owls.csv": "id,grade\nrow 1,0"}))
    assert ([file.path for file in found.used], list(found.hand_ins)) == (["Grades.csv"], [])


def test_names_within_a_hand_in_verify_nobody(samples):
    inner = "Li Wei_7_assignsubmission_file/p.csv"
    files = {
        f"Owls/{inner}": "1",
        "Owls/code.py": "",
        f"Jo Bell_8_assignsubmission_file/{inner}": "1",
        "bell_8_90001_Li Wei_7_assignsubmission_file_p.csv": "1",
    }
    [hand_in] = find(samples.delivery(files)).hand_ins
    assert (hand_in.name, hand_in.files[0].path) == ("Jo Bell", inner)


@pytest.mark.parametrize("group", ["Herons", "ML-Herons", "Lab-1-A"])
def test_hyphens_in_a_groups_name(samples, group):
    names = ["Anna-Lena Groß", "Li Wei"]
    files = {f"{group}-{name}_{i}_assignsubmission_file_p.csv": "1" for i, name in enumerate(names, 1)}
    assert teams(find(samples.delivery(files))) == {group: names}


def of_groups(samples, labels, groups):
    files = {f"{label}_{50 + i}_assignsubmission_file/p.csv": "1" for i, label in enumerate(labels)}
    people = [
        {"number": i, "name": f"Of {group}", "group": group, "status": LATE} for i, group in enumerate(groups)
    ]
    return find(samples.delivery(files, {"Grades.csv": samples.worksheet(people)})).hand_ins


@pytest.mark.parametrize(
    ("group", "label"),
    [("R&D", "Ramp;D"), ("R&D", "RD"), ("a < b", "a lt; b"), ("x->y", "x-gt;y"), ("Q&A's_1?", "Qamp;As 1_")],
)
def test_signs_in_a_groups_name(samples, group, label):
    [hand_in] = of_groups(samples, [label], [group])
    assert hand_in.group == group
    assert [member.name for member in hand_in.members] == [f"Of {group}"]
    assert hand_in.late is True


def test_an_escaped_name_is_restored_without_a_worksheet(samples):
    [hand_in] = find(samples.delivery({"Ramp;D lt;3_1_assignsubmission_file/p.csv": "1"})).hand_ins
    assert hand_in.name == "R&D <3"


def test_escaping_keeps_two_groups_apart(samples):
    assert [each.group for each in of_groups(samples, ["RD", "Ramp;D"], ["R&D", "RD"])] == ["RD", "R&D"]


@pytest.mark.parametrize(
    ("labels", "groups"),
    [(["AB"], ["A/B", "A:B"]), (["RD", "RD"], ["RD", "R&D"]), (["Old name"], ["New name"])],
)
def test_a_group_that_is_not_tied_to_its_rows_is_held(samples, labels, groups):
    hand_ins = of_groups(samples, ["Owls", *labels], ["Owls", *groups])
    doubtful = [each for each in hand_ins if each.files and each.name != "Owls"]
    assert [(each.members, len(each.holds)) for each in doubtful] == [((), 1)] * len(labels)


@pytest.mark.parametrize(
    ("remark", "late_by"),
    [
        ("2 hours 5 mins late", timedelta(hours=2, minutes=5)),
        ("1 year 3 days late", timedelta(days=368)),
        ("1 Tag 3 Stunden zu spät", timedelta(hours=27)),
        ("En retard de 2 min 30 s", timedelta(seconds=150)),
        ("2 días 5 horas después", timedelta(hours=53)),
        (f"3 hours late - {EXTENSION}", None),
    ],
)
def test_late_by_is_given_only_where_it_counts_from_the_due_date(samples, remark, late_by):
    sheet = samples.worksheet(
        [{"number": 7, "name": "Li Wei", "status": f"Submitted for grading - {remark}"}]
    )
    [hand_in] = find(
        samples.delivery({"Li Wei_7_assignsubmission_file/p.csv": "1"}, {"x.csv": sheet})
    ).hand_ins
    assert hand_in.late is True
    assert hand_in.late_by == late_by


def test_an_override_of_the_due_date_is_an_extension(samples):
    rows = [f"Participant {n},A B,{LATE},{day} March 2026,,10" for n, day in enumerate([3, 3, 5], 1)]
    sheet = "\n".join(["Identifier,Full name,Status,Due date,Grade,Maximum grade", *rows])
    files = {f"A B_{n}_assignsubmission_file/p.csv": "1" for n in (1, 2, 3)}
    found = find(samples.delivery(files, {"x.csv": sheet}))
    assert [each.late_by for each in found.hand_ins] == [timedelta(hours=3), timedelta(hours=3), None]


@pytest.mark.parametrize(
    ("download", "worksheet", "fits"),
    [
        ("ML-Challenge 2-78.zip", "Grades-ML-Challenge 1-77.csv", False),
        ("ML-Challenge 1-77", "Bewertungen-ML-Challenge 1-77 (2).csv", True),
        ("ML-Challenge 1-77-2.zip", "Grades-ML-Challenge 1-77.csv", True),
        ("ML-Challenge 1-Lab-2-77.zip", "Grades-ML-Challenge 1-77.csv", True),
        ("ML-Challenge 1-77.zip", "Grades-2.csv", True),
    ],
)
def test_the_file_names_tell_another_assignment_of_the_same_groups(samples, download, worksheet, fits):
    found = find(samples.delivery(NEW, {worksheet: samples.worksheet(HERONS + OWLS)}, download))
    assert [not each.holds for each in found.hand_ins] == [fits, fits]
