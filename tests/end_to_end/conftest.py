import mailbox
import os
import zipfile
from email.message import EmailMessage
from email.utils import format_datetime

import pytest


class Downloads:
    """What an instructor gets from a mail program or an LMS."""

    @staticmethod
    def mail(box, sender, arrived, files, text="Our hand-in."):
        mail = EmailMessage()
        mail["Received"] = f"from out.example.org by mx.example.org with ESMTPS; {format_datetime(arrived)}"
        mail["From"], mail["To"], mail["Subject"] = sender, "lecturer@example.org", "Challenge"
        mail.set_content(text)
        for name, content in files.items():
            mail.add_attachment(content, "application", "octet-stream", filename=name)
        mbox = mailbox.mbox(box)
        mbox.add(mail)
        mbox.close()

    @staticmethod
    def zip(path, files):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    @staticmethod
    def worksheet(path, people):
        """A person is a participant number, a name, a student id and a status."""
        head = "Identifier,Full name,ID number,Status,Grade,Maximum Grade,Last modified (grade)\n"
        rows = [
            f"Participant {number},{name},{id},{status},,20.00,-\n" for number, name, id, status in people
        ]
        path.write_text(head + "".join(rows), encoding="utf-8-sig")


@pytest.fixture
def downloads():
    return Downloads


@pytest.fixture
def needs_sandbox(grade):
    if not os.environ.get("CI") and grade("doctor").exit_code:
        pytest.skip("Needs Linux with bubblewrap.")
