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


@pytest.mark.parametrize(("forwarder", "arrived"), [("tutor@example.org", STAMP), ("prof@example.org", None)])
def test_forwards_within_the_text_stay_apart(samples, read, forwarder, arrived):
    text = "---------- Forwarded message ---------\nFrom: {}\nDate: x\nTo: y\n\nTeam: {}\nWe used k-NN."
    mails = [
        samples.mail(forwarder, text.format(author, team), subject="Fwd: ours")
        for author, team in ((OMAR, "Owls"), ("li@example.org", "Larks"))
    ]
    found = read(*mails)
    assert [(each.claims.name, each.text, each.arrived) for each in found.hand_ins] == [
        ("Owls", "We used k-NN.", arrived),
        ("Larks", "We used k-NN.", arrived),
    ]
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
    assert "junk.eml: The mail was not read: it is damaged" in samples.told(found)
    assert "outlook.msg: Outlook's .msg" in samples.told(found)


def test_an_oversized_mail_in_a_box(samples, monkeypatch):
    monkeypatch.setattr(boxes, "MAX_MAIL_BYTES", 2000)
    box = mbox(samples.mail(OMAR, files={"big.csv": bytes(3000)}), samples.mail())
    found = find(samples.delivery({"in.mbox": box}))
    assert [each.name for each in found.hand_ins] == ["Mara Lindqvist"]
    assert "in.mbox, mail 1: The mail was not read" in samples.told(found)


def test_doubts_are_told(samples, read):
    first = samples.mail(text="Team: Herons", subject="Challenge 1")
    first["Authentication-Results"] = "mx; dmarc=fail"
    told = samples.told(read(first, samples.mail(text="Team: Owls", subject="challenge2")))
    assert all(doubt in told for doubt in ("doubts the sender", "several teams", "challenge 1, challenge 2"))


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
