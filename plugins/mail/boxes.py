"""The files that hold mails: .eml and .emlx, an mbox, a Maildir."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from grader import File, Refusal

from ..common.places import head, reading

MAX_MAIL_BYTES = 100_000_000
_MAILDIR = re.compile(r"(?:^|/)(?:cur|new)/[^/]+$")
_HEADER = re.compile(rb"[!-9;-~]+:")
_ENVELOPE = re.compile(rb"From .*\n[\w-]+:")
_INDEX = re.compile(
    r"(?:^|/)(?:[^/]+\.msf|table_of_contents|Info\.plist|maildirfolder|subscriptions|dovecot[^/]*"
    r"|\.uidvalidity|\.mbsyncstate|courierimap\w+|tmp/\d{9,}\.[^/]+)$"
)


def holds_mail(file: File) -> bool:
    if file.link or "_assignsubmission_" in file.path:
        return False
    if file.suffix in (".eml", ".emlx", ".mbox", ".mbx"):
        return True
    if file.suffix == ".msg":
        return is_outlook(file)
    if _MAILDIR.search(file.path):
        start = head(file)
        named_by_time = re.match(r"\d{9,}\.", file.name)
        return bool(named_by_time or (_HEADER.match(start) and re.search(rb"(?im)^(from|received):", start)))
    return not file.suffix and bool(_ENVELOPE.match(head(file)))


def is_outlook(file: File) -> bool:
    return head(file, 4) == b"\xd0\xcf\x11\xe0"


def is_index(file: File) -> bool:
    """What mail programs keep beside the mails."""
    return bool(_INDEX.search(file.path))


def raw_mails(file: File) -> Iterator[tuple[str, bytes | None]]:
    """Each mail's place and bytes; None for one that is too large. A box is never in memory as a whole."""
    if file.suffix == ".msg":
        raise Refusal(
            "Outlook's .msg format cannot be read.",
            "Save the mail as .eml, or forward it to yourself as an attachment.",
            file.path,
        )
    with reading(file):
        yield from _raw_mails(file)


def _raw_mails(file: File) -> Iterator[tuple[str, bytes | None]]:
    if _ENVELOPE.match(head(file).lstrip()):
        for number, mail in enumerate(_split(file), 1):
            yield f"{file.path}, mail {number}", mail
    elif file.size > MAX_MAIL_BYTES:
        yield file.path, None
    elif file.suffix == ".emlx":
        length, _, rest = file.read().partition(b"\n")
        yield file.path, rest[: int(length)] if length.strip().isdigit() else rest
    elif file.size or file.suffix not in (".mbox", ".mbx"):
        yield file.path, file.read().removeprefix(b"\xef\xbb\xbf").lstrip()


def _split(file: File) -> Iterator[bytes | None]:
    lines: list[bytes] = []
    size, started = 0, False

    def mail() -> bytes | None:
        return b"".join(lines) if size <= MAX_MAIL_BYTES else None

    with file.open() as stream:
        for line, following in pairwise(chain(iter(lambda: stream.readline(1_000_000), b""), [b""])):
            if line.startswith(b"From ") and _ENVELOPE.match(line + following):
                if started:
                    yield mail()
                lines, size, started = [], 0, True
            elif (size := size + len(line)) <= MAX_MAIL_BYTES:
                lines.append(line[1:] if line.startswith(b">") and re.match(rb">+From ", line) else line)
    yield mail()
