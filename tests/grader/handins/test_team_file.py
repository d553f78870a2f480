import os
import random

import pytest
import tomli_w

from grader import File, Member, Refusal, TeamDetails
from grader.handins.team_file import MAX_NAME, TEMPLATE, read_team
from grader.util.text import clean

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "300"))
HERONS = TeamDetails("Herons", (Member("Mara Öz", "01234567"), Member("Tom O'Neil", "7654321")))
CLEAN = """name = "Herons"
members = [
  { name = "Mara Öz", id = "01234567" },
  { name = "Tom O'Neil", id = "7654321" },
]
"""


def read(text, encoding="utf-8"):
    return read_team(File.of("team.toml", text.encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_clean_file_has_no_problems(encoding):
    assert read(CLEAN.replace("\n", "\r\n"), encoding) == (HERONS, [])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace('= "', "= “").replace('"', "”"),
        CLEAN.replace('= "', "= „").replace('"', "“"),
        CLEAN.replace('= "', "= ‘").replace('"', "’"),
        CLEAN.replace('"Herons"', '"Herons” # ours'),
        CLEAN.replace('"', ""),
        CLEAN.replace('"01234567"', "01234567").replace('"7654321"', "7654321"),
        CLEAN.replace("name", "Name").replace("id", "ID").replace("members", "Members"),
        CLEAN.replace(",\n", "\n").replace(" = ", "\u00a0=\u00a0"),
        CLEAN.replace(" = ", ": ").replace(": [", ":\n["),
        CLEAN.replace('", id', '" id'),
        "[team]\n" + CLEAN,
        f"```toml\n{CLEAN}```",
        CLEAN.replace("]", '  { name = "", id = "" },\n  { name = "Mara Öz", id = "01234567" }]'),
        "name = Herons\n[[members]]\nname = Mara Öz\nid = 01234567\n"
        '[[members]]\nname = "Tom O\'Neil"\nid = 7654321',
        'team_name = "Herons"\n[member1]\nVorname = "Mara"\nNachname = "Öz"\nMatrikelnummer = "01234567"\n'
        '[member2]\nname = "Tom O\'Neil"\nstudent_id = 7654321',
        'name = "Herons"\nmembers = ["Mara Öz (01234567)", "7654321, Tom O\'Neil"]',
        'name = "Herons"\nmembers = [["Mara Öz", 01234567], ["Tom O\'Neil", 7654321]]',
        'name = "Herons"\nmembers = "Mara Öz 01234567, Tom O\'Neil 7654321"',
        'name = "Herons"\n[members]\n"Mara Öz" = "01234567"\n"Tom O\'Neil" = "7654321"',
    ],
)
def test_as_people_type_it(text):
    details, problems = read(text)
    assert details == HERONS
    assert {problem.severity for problem in problems} <= {"note"}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ('"<script>"', "<script>"),
        ("“=1+1”", "=1+1"),
        ('"[bold]"', "[bold]"),
        ('"The "Best" Team"', 'The "Best" Team'),
        ('"A\\B"', "A\\B"),
        ("Team #1, again # a remark", "Team #1, again"),
        ('"a\\u001b[2Kb\\u202e\\n c"', "a[2Kb c"),
        ("404", "404"),
        ("1.10", "1.10"),
        (f'"{"x" * 500}"', "x" * (MAX_NAME - 1) + "…"),
    ],
)
def test_a_name_stays_text(typed, name):
    assert read(f"name = {typed}")[0].name == name


def test_the_unfilled_template_names_nobody():
    details, problems = read(TEMPLATE)
    assert details == TeamDetails()
    assert [problem.severity for problem in problems] == ["warning", "warning"]


@pytest.mark.parametrize(
    ("right", "wrong", "line"), [("members", "memebers", 2), ("name", "nmae", 1), ("id", "idd", 3)]
)
def test_a_misspelt_key_gets_a_suggestion(right, wrong, line):
    problem = read(CLEAN.replace(right, wrong, 1))[1][0]
    assert (problem.severity, problem.hint) == ("warning", f"Did you mean '{right}'?")
    assert problem.location == f"team.toml:{line}"


def test_an_id_that_two_members_share_is_left_out():
    details, problems = read(CLEAN.replace("7654321", "1234567"))
    assert details.members == (Member("Mara Öz"), Member("Tom O'Neil"))
    assert "several members" in problems[0].message


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (CLEAN.replace('Öz"', "Öz"), ":3", "cannot be read"),
        (CLEAN.replace("]", ""), ":2", "never closed"),
        (CLEAN + 'name = "Owls"', ":6", "named both"),
        ('members = [{ name = "A", name = "B" }]', ":1", "twice"),
        ('members = ["Mara", "01234567"]', ":1", "as if each were a member"),
        ('members = "Mara, Tom"', ":1", "how many"),
        ('members = ["Mara, "Tom"]', ":1", "cannot be read"),
        ('members = ["Mara 01234567 Tom 7654321"]', ":1", "more than one"),
        ('name = ["a"]', ":1", "list or a table"),
        ("members = " + "[" * 5000, ":1", "cannot be read"),
        ("{\\rtf1\\ansi name", "", "Make Plain Text"),
        (CLEAN * 500, "", "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(text, place, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        read(text)
    assert refusal.value.problem.location == f"team.toml{place}"


def test_valid_toml_reads_the_same_beside_a_line_that_is_not():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        names = [start + "".join(rng.choices("aÖ李 #=,[]{}\"'“\\", k=8)) for start in "ABC"]
        members = [{"name": name, "id": f"0{rng.randrange(10**6)}{n}"} for n, name in enumerate(names[1:])]
        text = tomli_w.dumps({"name": names[0], "members": members})
        expected = TeamDetails(clean(names[0]), tuple(Member(clean(m["name"]), m["id"]) for m in members))
        assert read(text) == (expected, [])
        assert read("year = 027\n" + text)[0] == expected


def test_any_input_gets_details_or_a_refusal():
    scraps = [*"\"'“”‘[]{}=,#\n\\.: \x1b0", '"""', "[[members]]\n", "name", "id", "members", "team", "a@b"]
    for seed in range(5 * ROUNDS):
        rng, text = random.Random(seed), CLEAN
        for _ in range(rng.randrange(1, 6)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(scraps) + text[at + rng.choice([0, 1, 4, 20]) :]
        try:
            details, problems = read(text)
        except Refusal as refusal:
            details, problems = TeamDetails(), [refusal.problem]
        shown = [details.name or "", *(member.label for member in details.members), *map(str, problems)]
        assert all(map(str.isprintable, shown)), seed
