"""When a mail came, and which of its readings counts, through grading."""

import textwrap

import pytest
from grader.plugins.common import claims
from grader.plugins.mail import inbox

BEFORE, AFTER = "16 Apr 2021 17:00:00 +0200", "16 Apr 2021 18:40:00 +0200"
SMTP, POP = "Received: by 2002:a05::1 with SMTP id a; {}\n", "Received: by 2002:a05::2 with POP3 id b; {}\n"


@pytest.fixture
def give(classroom, samples):
    def give(above="", wrong=0, cut=None, **details):
        mail = samples.mail(files={"pred.csv": classroom.predictions(wrong).encode()}, **details)
        (classroom.root / "a.eml").write_bytes(above.encode() + bytes(mail)[:cut])
        [team] = classroom.grade(classroom.root / "a.eml").values()
        return team

    classroom.configure("deadline = 2021-04-16T18:00:00")
    return give


@pytest.mark.parametrize(
    ("above", "status"),
    [
        ((SMTP + POP).format(AFTER, AFTER), "held"),
        ((SMTP + POP).format(BEFORE, BEFORE), "passed"),
        (SMTP.format(AFTER) + "Resent-From: tutor@example.org\n", "held"),
        (POP.format(AFTER), "passed"),
        (SMTP.format(AFTER), "late"),
    ],
)
def test_a_mail_that_is_passed_on_after_the_deadline_is_asked_about(give, above, status):
    assert give(above, received=BEFORE).status == status


def test_a_mail_without_a_stamp_is_held_until_one_with_it_comes(give):
    assert give(received=None).status == "held"
    assert give(received=AFTER).status == "late"


def test_without_a_deadline_no_stamp_is_needed(classroom, give):
    classroom.configure("")
    assert give(received=None).status == "passed"


def test_a_mail_that_is_cut_off_is_held_until_it_comes_whole(give):
    assert give(text="Method: k-NN", cut=-50).status == "held"
    assert give(text="Method: k-NN").status == "passed"


@pytest.mark.parametrize("wrong", range(3))  # The attempts' ids differ, and must not decide.
def test_a_better_reading_displaces_the_one_that_an_earlier_version_stored(give, monkeypatch, wrong):
    text = textwrap.fill(
        "Members: Mara Lindqvist, Anna-Lena Großmann, Omar Abdullah Aziz, Jo Bell, Li Wei", 72
    )
    with monkeypatch.context() as earlier:
        earlier.setattr(claims, "_unwrapped", list)
        earlier.setattr(inbox, "_with_holds", lambda hand_in, *_: hand_in)
        assert len(give(text=text, wrong=wrong).members) == 4
    team = give(text=text, wrong=wrong)
    assert len(team.members) == 5
    assert team.status == "passed"
