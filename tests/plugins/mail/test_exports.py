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
