import textwrap

import pytest
from grader.plugins.common.claims import read_claims
from grader.plugins.common.html_text import html_text
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Member

BOTH = [("Mara Lindqvist", "01234567"), ("Omar van Dijk", "a7654321")]


@pytest.mark.parametrize(
    "members",
    [
        "Members: Mara Lindqvist (01234567), Omar van Dijk (a7654321)",
        "Members: Mara Lindqvist, 01234567; Omar van Dijk, a7654321",
        "Team members: Mara Lindqvist 01234567 and Omar van Dijk a7654321.",
        "Mitglieder:\n\n- Mara Lindqvist, Matr.-Nr. 01234567\n- Omar van Dijk, Matrikelnummer: a7654321",
        "Members:\n1. 01234567 Mara Lindqvist\n2. a7654321, Omar van Dijk",
        "Mara Lindqvist - 01234567\nOmar van Dijk (student ID: a7654321)",
        "Member 1: Mara Lindqvist, 01234567\nMember 2: Omar van Dijk, a7654321",
    ],
)
def test_members_as_people_list_them(members):
    claims, rest = read_claims(f"Team name: Herons\n{members}\n\nWe used a forest.")
    assert claims.name == "Herons"
    assert [(member.name, member.id) for member in claims.members] == BOTH
    assert rest == "We used a forest."


def test_members_without_ids_and_with_addresses():
    claims, _ = read_claims("Members: Mara Lindqvist <Mara@example.org>, Li Wei")
    assert claims.members == (Member("Mara Lindqvist", None, "mara@example.org"), Member("Li Wei"))


def test_a_comma_within_a_name_parts_nobody():
    claims, _ = read_claims("Members:\n- Lindqvist, Mara (01234567)\n- Wei, Li (7654321)")
    assert [member.name for member in claims.members] == ["Lindqvist Mara", "Wei Li"]


@pytest.mark.parametrize(
    "text",
    [
        "We trained on 20000 faces.",
        "Random Seed: 123456\nTraining Set: 20000",
        "Yours\nMara Lindqvist, 01234567",
        "Accuracy 0.931245",
        "Best,\nMara Lindqvist",
    ],
)
def test_prose_names_nobody(text):
    assert read_claims(text) == (None, text)


def test_steps_after_the_members_are_the_method():
    claims, rest = read_claims("Members: Mara Lindqvist\n\n- scale the inputs\n- fit a forest")
    assert claims.members == (Member("Mara Lindqvist"),)
    assert rest == "- scale the inputs\n- fit a forest"


def test_html_is_read_as_it_is_seen():
    html = (
        "<html><head><title>T</title><style>p {}</style></head><p>Team:&nbsp;A &amp;\nB<br>k &lt; 5</p>"
        "<![odd]><ul><li><p>one</p></li></ul><blockquote>old</blockquote><script>x()</script>end"
    )
    assert html_text(html) == "Team: A & B\nk < 5\n- one\n> old\nend"


def test_a_list_of_names_ends_at_an_empty_line():
    claims, rest = read_claims("Members:\n\nMara Lindqvist\nLi Wei\n\nRandom Forest")
    assert (claims.members, rest) == ((Member("Mara Lindqvist"), Member("Li Wei")), "Random Forest")


def test_a_team_given_as_its_members():
    claims, _ = read_claims("Team: Mara Lindqvist (01234567), Omar van Dijk (a7654321)")
    assert (claims.name, [(member.name, member.id) for member in claims.members]) == (None, BOTH)


NAMES = ["Mara Lindqvist", "Omar van Dijk", "Anna-Lena Groß", "Li Wei", "José María de la Peña", "Jo O'Neil"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    names=st.permutations(NAMES),
    size=st.integers(2, 6),
    heading=st.sampled_from(["Members: ", "Team members: ", "Mitglieder: "]),
    form=st.sampled_from(
        ["{0} ({1})", "{0} {1}", "{1} {0}", "{0}", "{0} (student ID {1})", "{0} <a{1}@b.org>"]
    ),
    joint=st.sampled_from([", ", "; ", " and "]),
    width=st.sampled_from([70, 72, 76, 78]),
    after=st.sampled_from(["We used a forest.", "\nRandom Forest", "Method: SVM", "Thanks, Mara"]),
)
def test_a_wrapped_list_of_members_is_the_same_list(names, size, heading, form, joint, width, after):
    line = heading + joint.join(form.format(name, f"012345{i}7") for i, name in enumerate(names[:size]))
    wrapped = textwrap.fill(line, width, break_on_hyphens=False)
    claims, rest = read_claims(f"{wrapped}\n{after}")
    assert [member.name for member in claims.members] == names[:size]
    assert claims == read_claims(line)[0]
    assert rest == after.strip()


def test_a_title_after_a_full_line_of_members_is_no_member():
    line = "Members: Mara Lindqvist (01234567), Omar Abdullah van Dijk (07654321)"
    claims, rest = read_claims(f"{line}\nRandom Forest")
    assert len(claims.members) == 2
    assert rest == "Random Forest"
