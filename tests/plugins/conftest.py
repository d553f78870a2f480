"""Downloads, mails and sheets as the products write them."""

import csv
import io
from dataclasses import dataclass, field
from datetime import UTC
from email.message import EmailMessage

import pytest

from grader import Delivery, File, Results, TeamResult
from grader.model.results import MetricInfo, Receipt

MOODLE_HEADINGS = {
    "en": "Identifier,Full name,ID number,Email address,Status,Group,Grade,Maximum Grade,"
    "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments",
    "de": "ID,Vollständiger Name,ID-Nummer,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),"
    "Zuletzt geändert (Bewertung),Feedback als Kommentar",
}


@dataclass(frozen=True)
class TeamWithOwnPoints(TeamResult):
    own: dict = field(default_factory=dict)

    def points_of(self, member):
        return self.own.get(member.name, self.points)


class Samples:
    @staticmethod
    def delivery(files, beside=None, name="given"):
        def wrap(contents):
            return [File.of(path, c.encode() if isinstance(c, str) else c) for path, c in contents.items()]

        return Delivery(name, wrap(files), UTC, wrap(beside or {}))

    @staticmethod
    def contents(hand_in):
        return {file.path: file.read() for file in hand_in.files}

    @staticmethod
    def mail(
        sender="Mara Lindqvist <mara@example.org>",
        text="Hello",
        files=None,
        to="prof@example.org",
        received="Fri, 16 Apr 2021 17:59:59 +0200",
        subject="Hand-in",
        subtype="plain",
    ):
        mail = EmailMessage()
        if received:
            mail["Received"] = f"from out.example.org by mx.example.org with ESMTPS; {received}"
        mail["From"], mail["To"], mail["Subject"] = sender, to, subject
        mail["Date"] = "Mon, 01 Jan 2001 00:00:00 +0000"
        mail.set_content(text, subtype=subtype)
        for name, content in ({"pred.csv": b"1\n0\n"} if files is None else files).items():
            mail.add_attachment(content, "application", "octet-stream", filename=name)
        return mail

    @staticmethod
    def worksheet(people, language="en", maximum="20.00", comments=True):
        """A person has number and name, and perhaps id, email, status, group, grade, changeable."""
        title = {"en": "Participant ", "de": "Teilnehmer/in"}[language]
        rows = [MOODLE_HEADINGS[language].split(",")]
        for person in people:
            usual = {"status": "Submitted for grading", "changeable": "Yes"} | person
            cells = [usual.get(key, "") for key in ("name", "id", "email", "status", "group", "grade")]
            time = "Tuesday, 3 March 2026, 9:05 PM"
            rows.append(
                [f"{title}{person['number']}", *cells, maximum, usual["changeable"], time, "-", 'a "b"']
            )
        if not any("group" in person for person in people):
            rows = [row[:5] + row[6:] for row in rows]
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows(row if comments else row[:-1] for row in rows)
        return table.getvalue().encode("utf-8-sig")

    @staticmethod
    def column(content, heading, delimiter=","):
        rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter)
        return [row[heading] for row in rows]

    @staticmethod
    def team(name, *members, points=100.0, status="passed", identities=(), own=None, came_as=None):
        """`own` has members' own points by name, and `came_as` an attempt's source and name."""
        receipts = (Receipt("1", *came_as, None, None, "active", ("predictions",)),) if came_as else ()
        details = {"points": points, "identities": tuple(identities), "attempts": receipts, "own": own or {}}
        return TeamWithOwnPoints(name, name.lower(), status, members, **details)

    @staticmethod
    def results(*teams, challenge="challenge3"):
        return Results(
            challenge=challenge,
            title="Facial Expressions",
            course="Course",
            release="r",
            metric=MetricInfo("accuracy", True),
            baseline=0.8,
            pass_mark=0.81,
            test_rows=10,
            pass_points=70,
            quiz_points=30,
            teams=teams,
        )

    @staticmethod
    def told(outcome):
        return "\n".join(map(str, outcome.problems))


@pytest.fixture(scope="session")
def samples():
    return Samples
