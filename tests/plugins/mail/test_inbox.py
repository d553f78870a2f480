from datetime import UTC, datetime

import pytest
from grader.plugins.mail import boxes
from grader.plugins.mail.inbox import find
from hypothesis import given, settings
from hypothesis import strategies as st

STAMP = datetime(2021, 4, 16, 15, 59, 59, tzinfo=UTC)
OMAR = "Omar Aziz <omar@example.org>"


@pytest.fixture
def read(samples):
    def read(*mails):
        return find(samples.delivery({f"{i}.eml": bytes(mail) for i, mail in enumerate(mails)}))

    return read


def mbox(*mails):
    return b"".join(
        b"From x@example.org Mon Jan  1 00:00:00 2001\n"
        + bytes(mail).replace(b"\nFrom ", b"\n>From ")
        + b"\n"
        for mail in mails
    )


def test_a_mail_is_a_hand_in(samples, read):
    text = "Team: Herons\nMembers: Mara Lindqvist (01234567)\n\nWe used k-NN.\n-- \nMara\nPhone 1234567"
    [hand_in] = read(samples.mail("Jürgen Groß <JG@Example.org>", text, {"Größe.csv": b"1"})).hand_ins
    assert (hand_in.name, hand_in.identities) == ("Jürgen Groß", ("mail:jg@example.org",))
    assert (hand_in.arrived, hand_in.text) == (STAMP, "We used k-NN.")
    assert (hand_in.claims.name, hand_in.claims.members[0].id) == ("Herons", "01234567")
    assert samples.contents(hand_in) == {"Größe.csv": b"1"}


@pytest.mark.parametrize("form", ["eml", "emlx", "mbox", "Thunderbird", "Apple", "Maildir", "enclosed"])
def test_every_kind_of_box(samples, form):
    a, b = bytes(samples.mail(text="Our method:\nFrom the data we fit a tree.")), bytes(samples.mail(OMAR))
    files = {
        "eml": {"a.eml": a, "b.EML": b.replace(b"\n", b"\r\n")},
        "emlx": {"1.emlx": b"%d\n%s<plist/>" % (len(a), a), "2.emlx": b"%d\n%s" % (len(b), b)},
        "mbox": {"all.mbox": mbox(a, b)},
        "Thunderbird": {"Inbox": mbox(a, b), "Inbox.msf": "index"},
        "Apple": {"In.mbox/mbox": mbox(a, b), "In.mbox/table_of_contents": "index"},
        "Maildir": {"cur/1618588799.M1.host:2,S": a, "new/other": b, "dovecot-uidlist": "3"},
        "enclosed": {"saved/mails/a.eml": a, "saved/mails/b.eml": b},
    }[form]
    found = find(samples.delivery(files))
    assert [each.name for each in found.hand_ins] == ["Mara Lindqvist", "Omar Aziz"]
    assert found.hand_ins[0].text == "Our method:\nFrom the data we fit a tree."
    assert [samples.contents(each) for each in found.hand_ins] == [{"pred.csv": b"1\n0\n"}] * 2
    assert ({file.path for file in found.used}, found.problems) == (set(files), [])


@pytest.mark.parametrize(
    "others",
    [
        {"Owls/x.eml": None, "Owls/pred.csv": "1", "Larks/pred.csv": "1"},
        {"Owls/mails/x.eml": None, "Owls/pred.csv": "1"},
        {"x.eml": None, "predictions.csv": "1"},
        {"old/x.eml": None, "result.csv": "1", "main.py": "pass"},
        {"owls.eml": None, "owls.csv": "1"},
        {"Li Wei_7_assignsubmission_file/x.eml": None},
    ],
)
def test_a_mail_within_a_hand_in_verifies_nobody(samples, others):
    found = find(samples.delivery({path: text or bytes(samples.mail()) for path, text in others.items()}))
    assert (list(found.hand_ins), list(found.used)) == ([], [])


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        (
            "Received: by mx; Fri, 16 Apr 2021 09:00:01 -0700 (PDT)",
            STAMP.replace(hour=16, minute=0, second=1),
        ),
        ("Received: by mx (a; b);\n\t16 Apr 2021 16:00:01 -0000", STAMP.replace(hour=16, minute=0, second=1)),
        ("Received: from mx by laptop with POP3 (fetchmail); Sat, 17 Apr 2021 08:00:00 +0200", STAMP),
        ("Received: by mx; Fri, 16 Apr 2021 18:00:01", None),
        ("Received: by mx; some day", None),
    ],
)
def test_only_the_receiving_servers_stamp_counts(samples, read, above, expected):
    [hand_in] = read(f"{above}\n".encode() + bytes(samples.mail())).hand_ins
    assert hand_in.arrived == expected


def test_without_a_stamp_the_deadline_is_unchecked(samples, read):
    found = read(samples.mail(received=None))
    assert found.hand_ins[0].arrived is None
    assert "deadline was not checked" in samples.told(found)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "Dear Prof. Forest,\n\nsorry, we forgot the code. Here it is.\n\nBest regards,\nMara",
        "Please find our method attached.",
        "Sorry, we used the wrong file.",
        "New version attached.\n\nOn Fri, 16 Apr 2021, Mara <mara@example.org>\nwrote:\n> We used a forest.",
        "Anbei der Code.\n\nVon: Mara\nGesendet: Freitag\nBetreff: x\n\nWe used a forest.",
        "Dear Professor,\n\nBest regards,\nMara Lindqvist and Omar Aziz",
    ],
)
def test_a_cover_note_is_no_method_and_is_not_lost(samples, read, text):
    [hand_in] = read(samples.mail(text=text)).hand_ins
    assert hand_in.text is None
    assert text.split()[0] in samples.told(hand_in)


@pytest.mark.parametrize(
    "text",
    [
        "Random forest.",
        "Method: guessing again",
        "Here are our files. We average the three days that are most alike.",
        "Best model: a forest",
        "Attached. We used an SVM, thanks!",
        "Sums of two readings decide.",
    ],
)
def test_a_short_method_is_one(samples, read, text):
    assert read(samples.mail(text=text)).hand_ins[0].text == text


def test_html_body_with_a_logo_and_a_signature(samples, read):
    mail = samples.mail(
        text="<p>We used <b>boosting</b>.</p><blockquote>Team: Owls</blockquote>", subtype="html"
    )
    mail.add_attachment(b"png", "image", "png", filename="logo.png", disposition="inline", cid="<1>")
    mail.add_attachment(b"sig", "application", "pkcs7-signature", filename="smime.p7s")
    mail.add_attachment(b"2", "text", "csv", filename="../pred.csv", disposition="inline")
    [hand_in] = read(mail).hand_ins
    assert (hand_in.text, hand_in.claims) == ("We used boosting.", None)
    assert samples.contents(hand_in) == {"pred.csv": b"1\n0\n", "2/pred.csv": b"2"}
    assert "logo.png" in samples.told(hand_in)


def test_plain_and_html_versions_are_one_text(samples, read):
    mail = samples.mail(text="We used boosting.", files={})
    mail.add_alternative("<p>We used boosting.</p>", subtype="html")
    mail.add_attachment(b"1", "text", "csv", filename="pred.csv")
    assert read(mail).hand_ins[0].text == "We used boosting."


@pytest.mark.parametrize("name", [b"=?iso-8859-1?q?gr=F6=DFe.csv?=", "größe.csv".encode()])
def test_file_names_encoded_against_the_standard(samples, read, name):
    [hand_in] = read(bytes(samples.mail()).replace(b"pred.csv", name)).hand_ins
    assert hand_in.files[0].path == "größe.csv"


def test_replies_questions_and_unrelated_mails_are_listed_not_graded(samples, read):
    found = read(
        samples.mail(),
        samples.mail(
            "prof@example.org", "Try this", to="mara@example.org", received=None, subject="Re: mine"
        ),
        samples.mail("dean@example.org", "Agenda", {"agenda.pdf": b"%PDF"}, subject="Meeting"),
        samples.mail(
            text="May we use a random forest?\nMara Lindqvist 01234567", files={}, subject="Question"
        ),
        samples.mail(text="Our method: a random forest.", files={}),
    )
    assert [(each.name, each.text) for each in found.hand_ins] == [
        ("Mara Lindqvist", None),
        ("Mara Lindqvist", "Our method: a random forest."),
    ]
    assert all(subject in samples.told(found) for subject in ("Re: mine", "Meeting", "Question"))


def test_the_instructors_forward_keeps_senders_and_stamps(samples, read):
    outer = samples.mail("prof@example.org", files={}, received="1 May 2021 10:00:00 +0000")
    outer.add_attachment(samples.mail())
    outer.add_attachment(samples.mail(OMAR))
    assert [(each.identities[0], each.arrived) for each in read(outer).hand_ins] == [
        ("mail:mara@example.org", STAMP),
        ("mail:omar@example.org", STAMP),
    ]


def test_a_students_forward_borrows_neither_sender_nor_time(samples, read):
    outer = samples.mail(OMAR, files={}, received="1 May 2021 10:00:00 +0000")
    outer.add_attachment(samples.mail(files={"other.csv": b"1"}))
    mara, forward = read(samples.mail(), outer).hand_ins
    assert set(forward.identities).isdisjoint(mara.identities)
    assert (forward.members, forward.arrived.month, forward.files[0].path) == ((), 5, "other.csv")


@pytest.mark.parametrize("forwarder", ["tutor@example.org", "prof@example.org"])
def test_forwards_within_the_text_stay_apart(samples, read, forwarder):
    text = "---------- Forwarded message ---------\nFrom: {}\nDate: x\nTo: y\n\nTeam: {}\nWe used k-NN."
    mails = [
        samples.mail(forwarder, text.format(author, team), subject="Fwd: ours")
        for author, team in ((OMAR, "Owls"), ("li@example.org", "Larks"))
    ]
    found = read(*mails)
    assert [(each.claims.name, each.text, each.arrived) for each in found.hand_ins] == [
        ("Owls", "We used k-NN.", STAMP),
        ("Larks", "We used k-NN.", STAMP),
    ]
    assert [each.perhaps_earlier for each in found.hand_ins] == [True, True]
    assert found.hand_ins[0].identities != found.hand_ins[1].identities


def test_a_mailing_list_is_not_the_sender(samples, read):
    mail = samples.mail("Mara via ML <ml@example.org>", to="ml@example.org")
    mail["Reply-To"] = "mara@example.org"
    assert read(mail).hand_ins[0].identities == ("mail:mara@example.org",)


def test_damaged_mails_spare_the_rest(samples):
    files = {
        "cut.eml": bytes(samples.mail(OMAR))[:-50],
        "good.eml": bytes(samples.mail()),
        "junk.eml": b"\x00\x01",
        "outlook.msg": b"\xd0\xcf\x11\xe0",
    }
    found = find(samples.delivery(files))
    assert [[p.severity for p in each.problems].count("error") for each in found.hand_ins] == [1, 0]
    assert [len(each.holds) for each in found.hand_ins] == [1, 0]
    assert "junk.eml: The mail was not read: it is damaged" in samples.told(found)
    assert "outlook.msg: Outlook's .msg" in samples.told(found)


def test_an_oversized_mail_in_a_box(samples, monkeypatch):
    monkeypatch.setattr(boxes, "MAX_MAIL_BYTES", 2000)
    box = mbox(samples.mail(OMAR, files={"big.csv": bytes(3000)}), samples.mail())
    found = find(samples.delivery({"in.mbox": box}))
    assert {each.name: bool(each.holds) for each in found.hand_ins} == {
        "Omar Aziz": True,
        "Mara Lindqvist": False,
    }
    assert "in.mbox, mail 1: The mail was not read" in samples.told(found)


def test_doubts_are_told(samples, read):
    first = samples.mail(text="Team: Herons")
    first["Authentication-Results"] = "mx; dmarc=fail"
    told = samples.told(read(first, samples.mail(text="Team: Owls")))
    assert all(doubt in told for doubt in ("doubts the sender", "several teams"))


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(start=st.integers(0, 800), length=st.integers(0, 80), noise=st.binary(max_size=8))
def test_any_mail_is_a_hand_in_or_is_told(samples, start, length, noise):
    raw = bytes(samples.mail())
    found = find(samples.delivery({"a.eml": raw[:start] + noise + raw[start + length :]}))
    assert found.hand_ins or "a.eml" in samples.told(found)


def test_a_hand_in_that_forwards_the_announcement_is_the_senders_own(samples, read):
    text = "We used k-NN.\n\nBegin forwarded message:\nFrom: prof@example.org\nDate: x\n\nUse any method."
    mail = samples.mail(text=text, subject="Fwd: Challenge 3")
    mail.add_attachment(samples.mail("prof@example.org", files={"handout.zip": b""}, to="all@example.org"))
    [hand_in] = read(mail).hand_ins
    assert (hand_in.identities, hand_in.text) == (("mail:mara@example.org",), "We used k-NN.")


@pytest.mark.parametrize("envelope", [b"From - ", b"From mara@example.org", b"From ???@??? Fri Apr 16 2021"])
def test_an_mbox_is_split_whatever_its_envelopes_say(samples, envelope):
    box = b"".join(envelope + b"\n" + bytes(mail) for mail in (samples.mail(), samples.mail(OMAR)))
    assert len(find(samples.delivery({"Inbox": box})).hand_ins) == 2


def test_a_mail_about_another_challenge_is_held(samples, read):
    subjects = ["Challenge 3", "challenge03: Owls", "Our work", "Challenge 2"]
    found = read(*(samples.mail(subject=subject) for subject in subjects))
    assert [len(each.holds) for each in found.hand_ins] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("header", "deleted"),
    [
        ("X-Mozilla-Status: 0009", True),
        ("X-Mozilla-Status: 100B", True),
        ("X-Mozilla-Status: 8001", False),
        ("X-Mozilla-Status2: 10200000", True),
        ("X-Mozilla-Status2: 10800000", False),
        ("X-Status: AD", True),
        ("X-Status: F", False),
        ("X-Gmail-Labels: Opened,\n Trash,Category Personal", True),
        ("X-Gmail-Labels: Inbox,Trash talk", False),
    ],
)
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_mail_marked_as_deleted_does_not_count(samples, header, deleted, ending):
    box = mbox(f"{header}\n".encode() + bytes(samples.mail(OMAR)), samples.mail(text=f"Method:\n{header}"))
    found = find(samples.delivery({"Inbox": box.replace(b"\n", ending)}))
    assert [each.name for each in found.hand_ins] == ["Omar Aziz"] * (not deleted) + ["Mara Lindqvist"]
    assert ("deleted in your mail program: 'Hand-in' from omar" in samples.told(found)) == deleted


@pytest.mark.parametrize("form", ["Maildir", "emlx", "Thunderbird's profile"])
def test_other_ways_to_delete_a_mail(samples, form):
    kept, gone = bytes(samples.mail()), bytes(samples.mail(OMAR))
    emlx = b"%d\n%s<plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>"
    files = {
        "Maildir": {"cur/1618588799.T1.host:2,S": kept, "cur/1618588800.M1.host:2,ST": gone},
        "emlx": {"1.emlx": emlx % (len(kept), kept, 8590195713), "2.emlx": emlx % (len(gone), gone, 3)},
        "Thunderbird's profile": {"Inbox": mbox(kept), "Trash": mbox(gone), "Sent": "", "popstate.dat": "#"},
    }[form]
    found = find(samples.delivery(files))
    assert [each.name for each in found.hand_ins] == ["Mara Lindqvist"]
    assert {file.path for file in found.used} == set(files)


def test_a_trash_that_is_given_by_itself_is_read(samples):
    assert len(find(samples.delivery({"Trash": mbox(samples.mail())})).hand_ins) == 1


@pytest.mark.parametrize(("name", "folder"), [("takeout-20210417.zip", "Takeout/"), ("Takeout", "")])
@pytest.mark.parametrize("page", ["archive_browser.html", "Archiv_Übersicht.html"])
def test_google_takeout(samples, name, folder, page):
    files = {
        f"{folder}{page}": "<html>",
        f"{folder}Mail/Challenge 3.mbox": mbox(samples.mail(), samples.mail(OMAR)),
        f"{folder}Mail/User Settings/Filters.json": "{}",
    }
    found = find(samples.delivery(files, name=name))
    assert [each.name for each in found.hand_ins] == ["Mara Lindqvist", "Omar Aziz"]
    assert {file.path for file in found.used} == set(files)


def multipart(*parts, sender="mara@example.org"):
    start = f"Received: by mx; 16 Apr 2021 17:59:59 +0200\nFrom: {sender}\nTo: prof@example.org\n"
    body = "".join(f"--b\n{part}\n" for part in parts)
    return f"{start}Content-Type: multipart/mixed; boundary=b\n\n{body}--b--\n".encode()


def attachment(name, content, kind="text/csv", header="X-A: b"):
    return f'Content-Type: {kind}\nContent-Disposition: attachment; filename="{name}"\n{header}\n\n{content}'


EMPTIED = attachment("pred.csv", "", header="X-Apple-Content-Length: 4")


def partial(*parts):
    raw = multipart("\nWe used k-NN.", *parts)
    return b"%d\n%s<plist/>" % (len(raw), raw)


@pytest.mark.parametrize("folder", ["", "In.mbox/0A1B/Data/1/"])
def test_apple_mails_attachments_lie_beside_it(samples, folder):
    nested = f"Content-Type: multipart/mixed; boundary=c\n\n--c\n{EMPTIED.replace('pred.csv', 'a.py')}\n--c--"
    files = {
        f"{folder}Messages/7.partial.emlx": partial(EMPTIED, nested),
        f"{folder}Attachments/7/2/pred.csv": "1\n0\n",
        f"{folder}Attachments/7/3.1/a.py": "pass",
        f"{folder}Messages/8.partial.emlx": partial(EMPTIED),
        f"{folder}Attachments/8/2/pred.csv": "0\n0\n",
    }
    found = find(samples.delivery(files))
    assert [samples.contents(each) for each in found.hand_ins] == [
        {"pred.csv": b"1\n0\n", "a.py": b"pass"},
        {"pred.csv": b"0\n0\n"},
    ]
    assert [each.holds for each in found.hand_ins] == [(), ()]
    assert {file.path for file in found.used} == set(files)


@pytest.mark.parametrize(
    ("part", "told"),
    [
        (EMPTIED, "has taken out pred.csv"),
        (
            attachment("pred.csv", "You deleted", header="X-Mozilla-Altered: AttachmentDetached"),
            "out pred.csv",
        ),
        (attachment("winmail.dat", "x", "application/ms-tnef"), "packed or encrypted"),
    ],
)
def test_attachments_that_we_cannot_get_at_hold_the_team(samples, part, told):
    [hand_in] = find(samples.delivery({"7.partial.emlx": partial(part)})).hand_ins
    assert told in hand_in.holds[0].message


def test_a_resource_fork_is_not_the_file(samples, read):
    fork, data = attachment("pred.csv", "fork", "application/applefile"), attachment("pred.csv", "1")
    double = f"Content-Type: multipart/appledouble; boundary=c\n\n--c\n{fork}\n--c\n{data}\n--c--"
    assert samples.contents(read(multipart(double)).hand_ins[0]) == {"pred.csv": b"1"}


def test_text_that_exchange_made_a_file_is_text(samples, read):
    rest = attachment("ATT00001.txt", "Members: Li Wei, Jo Bell\n\nWe used k-NN.", "text/plain")
    [hand_in] = read(multipart("\nHello", attachment("pred.csv", "1"), rest)).hand_ins
    assert list(samples.contents(hand_in)) == ["pred.csv"]
    assert [member.name for member in hand_in.claims.members] == ["Li Wei", "Jo Bell"]


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("", "Members: Li Wei, Jo \nBell\nWe used \nk-NN."),
        ("; DelSp=Yes", "Members: Li Wei, Jo Be \nll\nWe used  \nk-NN."),
    ],
)
def test_flowed_text(samples, read, option, text):
    body = f"Content-Type: text/plain; format=flowed{option}\n\n{text}\n-- \nMara"
    [hand_in] = read(multipart(body, attachment("pred.csv", "1"))).hand_ins
    assert [member.name for member in hand_in.claims.members] == ["Li Wei", "Jo Bell"]
    assert hand_in.text == "We used k-NN."
