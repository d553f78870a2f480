from dataclasses import replace
from email import message_from_bytes, policy

from grader.plugins.mail.exports import export_mails

from grader import Course, Member


def exported(tmp_path, results):
    course = Course(tmp_path)
    (pages := course.reports("challenge3") / "teams").mkdir(parents=True)
    for team in results.teams:
        (pages / f"{team.key}.html").write_bytes(f"<p>{team.key} ü</p>".encode())
    export = export_mails(course, results, None)
    return export, {
        name: message_from_bytes(raw, policy=policy.default) for name, raw in export.files.items()
    }


def test_mails_go_to_verified_addresses_only(samples, tmp_path):
    omar = Member("Omar", "222", "typed@example.com", ("mail:omar@example.org",))
    members = omar, Member("Li Wei", email="li@example.com")
    results = samples.results(
        samples.team("Herons", *members, points=94.0, identities=["mail:mara@example.org"]),
        samples.team("Owls", Member("Jo Bell", email="jo@example.com")),
        samples.team("Larks", status="held", points=None, identities=["mail:lark@example.org"]),
    )
    export, mails = exported(tmp_path, results)
    assert list(mails) == ["mail/herons.eml"]
    mail = mails["mail/herons.eml"]
    assert mail["To"] == "mara@example.org, omar@example.org"
    assert "Points: 94 of 100" in mail.get_body().get_content()
    assert next(mail.iter_attachments()).get_content() == "<p>herons ü</p>"
    assert all(name in samples.told(export) for name in ("Owls", "Li Wei (Herons)", "Larks (held)"))


def test_a_teams_name_stays_text_in_the_header(samples, tmp_path):
    team = samples.team("A", identities=["mail:a@example.org"])
    team = replace(team, team="Bär\r\nBcc: x@example.com =?utf-8?q?=0ACc:_y@example.com?=")
    [mail] = exported(tmp_path, samples.results(team))[1].values()
    assert (mail["Bcc"], mail["Cc"]) == (None, None)
    assert "Bär Bcc: x@example.com" in mail["Subject"]


MARA = Member("Mara", accounts=("mail:mara@example.org",))
OMAR = Member("Omar", accounts=("mail:omar@example.org",))


def points_told(mails):
    return {
        mail["To"]: [line for line in mail.get_body().get_content().splitlines() if "Points" in line]
        for mail in mails.values()
    }


def test_team_mates_are_told_only_their_own_points(samples, tmp_path):
    senders = ["mail:mara@example.org", "mail:private@example.com"]
    team = samples.team("Herons", MARA, OMAR, points=105.0, own={"Omar": 61.5}, identities=senders)
    export, mails = exported(tmp_path, samples.results(team))
    assert points_told(mails) == {
        "mara@example.org": ["Points: 105 of 100"],
        "omar@example.org": ["Points: 61.5 of 100"],
        "private@example.com": [],
    }
    assert "1 of 1 teams" in export.summary


def test_equal_own_points_make_one_mail(samples, tmp_path):
    team = samples.team("Herons", MARA, OMAR, points=80.0, own={"Mara": 90.0, "Omar": 90.0})
    mails = exported(tmp_path, samples.results(team))[1]
    assert points_told(mails) == {"mara@example.org, omar@example.org": ["Points: 90 of 100"]}


def test_no_mail_before_the_work_is_marked(samples, tmp_path):
    assert exported(tmp_path, samples.results(samples.team("Herons", MARA, points=None)))[1] == {}


def test_nobody_is_told_that_nothing_arrived_while_scored_work_is_nobodys(samples, tmp_path):
    anonymous = replace(samples.team("Participant 7"), score=0.9)
    missing = samples.team("Mara", MARA, status="missing", points=0.0)
    assert exported(tmp_path, samples.results(anonymous, missing))[1] == {}
