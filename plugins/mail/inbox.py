"""Which mails of a box are hand-ins, and whose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from grader import Delivery, File, Found, HandIn, Member, Problem, Refusal, fold

from ..common.claims import read_claims
from ..common.matching import warn
from ..common.places import by_folder, claim, listing, nearby, stem
from .body import describes_a_method, names_a_method
from .boxes import MAX_MAIL_BYTES, holds_mail, is_index, raw_mails
from .letters import Letter, find_owners, letters_in

if TYPE_CHECKING:
    from .message import Mail


def find(delivery: Delivery) -> Found:
    # Loose files that share a stem are one team's.
    loose = by_folder(delivery).get("", [])
    stems = {
        stem(file) for file in loose if file.suffix in (".csv", ".txt", ".npy", ".xlsx", ".py", ".ipynb")
    }
    files, problems = claim(
        delivery, lambda file: stem(file) not in stems and holds_mail(file), is_index, "mail to you"
    )
    if not files:
        return Found(problems=problems)
    mails = [mail for file in files for mail in _read(file, problems)]
    owners = find_owners(mails)
    letters = [letter for mail in mails for letter in letters_in(mail, owners)]
    teams = {letter.identity for letter in letters if letter.has_work}
    taken: list[tuple[Letter, HandIn]] = []
    own, unrelated = [], []
    for letter in letters:
        if letter.direct and letter.mail.sender in owners:
            own.append(letter.label)
        elif hand_in := _hand_in(letter, expected=letter.identity in teams or len(letters) == 1):
            taken.append((letter, hand_in))
        else:
            unrelated.append(letter.label)
    for labels, what in ((own, "your own mails"), (unrelated, "mails that hold no hand-in")):
        if labels:
            problems.append(Problem("note", f"Passed over as {what}: {listing(labels, None)}."))
    indexes = [file for file in nearby(replace(delivery, beside=()), files) if is_index(file)]
    return Found([hand_in for _, hand_in in taken], files + indexes, problems + _doubts(taken))


def _read(file: File, problems: list[Problem]) -> Iterator[Mail]:
    from .message import read_mail  # The standard library's parser is slow to import.

    def skip(place: str, cause: str) -> None:
        hint = "Save the mail again, or put its attachments into a folder."
        problems.append(Problem("warning", f"The mail was not read: {cause}.", hint, place))

    try:
        for place, raw in raw_mails(file):
            if raw is None:
                skip(place, f"it has more than {MAX_MAIL_BYTES // 10**6} MB")
            elif mail := read_mail(place, raw):
                yield mail
            else:
                skip(place, "it is damaged, or no mail")
    except Refusal as refusal:
        problems.append(replace(refusal.problem, severity="warning", location=file.path))


def _hand_in(letter: Letter, expected: bool) -> HandIn | None:
    mail = letter.mail
    claims, text = read_claims(letter.text)
    is_method = describes_a_method(text) if mail.files else names_a_method(text)
    if not (letter.has_work or mail.damaged or (expected and (mail.files or is_method or claims))):
        return None
    problems = []
    if mail.damaged:
        problems.append(
            Problem("error", "The mail is cut off or damaged.", "Send or save it again.", mail.place)
        )
    if text and not is_method:
        message = f"The text of the mail was not taken as the method: “{' '.join(text.split())[:300]}”"
        problems.append(Problem("note", message, "To have it count, start it with 'Method:'."))
    if mail.pictures:
        problems.append(
            Problem("note", f"Pictures within the text were passed over: {listing(mail.pictures)}.")
        )
    if any(file.name.lower() in ("winmail.dat", "smime.p7m") for file in mail.files):
        message = "The mail program packed or encrypted the attachments, so they cannot be read."
        problems.append(Problem("warning", message, "Send the mail as plain text, unencrypted."))
    sender = Member(mail.sender_name or None, email=mail.sender, accounts=(letter.identity,))
    return HandIn(
        name=mail.sender_name or mail.sender or mail.place,
        files=mail.files,
        identities=(letter.identity,),
        members=(sender,) if letter.direct else (),
        claims=claims,
        text=text if is_method else None,
        arrived=mail.arrived,
        problems=tuple(problems),
        verified="address" if letter.direct and not mail.forged else False,
    )


def _doubts(taken: list[tuple[Letter, HandIn]]) -> list[Problem]:
    letters = [letter for letter, _ in taken]
    teams = defaultdict(set)
    for letter, hand_in in taken:
        if hand_in.claims and hand_in.claims.name:
            teams[letter.identity].add(fold(hand_in.claims.name))
    topics = {
        found[1] for each in letters if (found := re.search(r"(?i)challenge ?(\d+)", each.mail.subject))
    }
    withdraw = "`grade withdraw` sets an attempt aside."
    return [
        *warn(
            "No receiving server's time stamp, so the deadline was not checked",
            (each.label for each in letters if not each.mail.arrived),
            "Save mails from the inbox that received them.",
        ),
        *warn(
            "Forwarded or without a sender, and so kept apart from the author's own mails",
            (each.label for each in letters if not each.direct),
            "Save the original if you have it.",
        ),
        *warn(
            "The receiving server doubts the sender",
            (each.label for each in letters if each.mail.forged),
            withdraw,
        ),
        *warn(
            "These senders name several teams, yet a sender's mails all count for one",
            (identity.partition(":")[2] for identity, names in teams.items() if len(names) > 1),
            "Put another team's files into a folder.",
        ),
        *warn(
            "The subjects name several challenges, and all were taken for this one",
            (f"challenge {number}" for number in sorted(topics) if len(topics) > 1),
            f"Keep a box for each challenge. {withdraw}",
        ),
    ]
