"""The server, in a challenge whose teams have changed since."""

import pytest

PAST = "deadline = 2020-01-01T12:00:00\n"
# The Herons are renamed, and their name goes to two students who were apart.
LATER = """name,id,team
Mara Lindqvist,1001,Wolves
Tom Weber,1002,Wolves
Ines Okafor,1003,Herons
Jun Takeda,1004,Herons
Zoe Berg,1005,Owls
"""


@pytest.fixture
def regrouped(school, classroom, grade):
    classroom.write({"Herons.csv": classroom.predictions(wrong=200), "Owls.csv": classroom.predictions()})
    classroom.configure(PAST)
    classroom.grade()
    grade("publish", "toy")
    classroom.roster(LATER)
    classroom.configure(PAST + "extensions = {Herons = 2999-01-01T12:00:00, Owls = 2999-01-01T12:00:00}")
    return school


def test_a_token_stands_for_the_team_that_its_students_were_in(regrouped, classroom):
    wolves = regrouped.visitor("Wolves")
    assert "Mara Lindqvist" in wolves.read("/c/toy/report")
    assert "Ines" not in wolves.read()
    assert wolves.send(regrouped.predictions()).json["team"] == "Herons"
    teams = classroom.grade()
    assert set(teams) == {"herons", "owls", "jun-takeda"}
    assert [member.id for member in teams["herons"].members] == ["1001", "1002"]
    assert "server" in [attempt.source for attempt in teams["herons"].attempts]


@pytest.mark.parametrize("name", ["Herons", "Owls"])
def test_a_reused_name_opens_nothing_of_the_earlier_team(regrouped, name):
    others = regrouped.visitor(name)
    assert others.send(regrouped.predictions()).status_code == 403
    for page in "", "report":
        assert "The teams were different" in others.read(f"/c/toy/{page}")
    for address in "/", "/c/toy/board", "/c/toy/task":
        assert others.client.get(address).status_code == 200
