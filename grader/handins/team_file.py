"""team.toml: what a team says of itself."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from ..model.people import Member, TeamDetails, id_key
from ..predictions.words import heading_key
from ..util.files import File
from ..util.problems import Problem, Refusal, Severity
from ..util.text import clean, decode, quote, shorten, without_fences
from .loose_toml import Pairs, Value, parse

TEMPLATE = """\
# Fill in the quotation marks, with one line for each member.
name = ""

# Public leaderboards show this name. If it is empty, they show a pseudonym.
public_name = ""

members = [
    { name = "", id = "" },
    { name = "", id = "" },
    { name = "", id = "" },
]
"""
HOMEWORK_TEMPLATE = re.sub(r"# Public .*\npublic_name .*\n\n", "", TEMPLATE)
MAX_BYTES = 20_000
MAX_MEMBERS = 50
MAX_NAME = 80
MAX_ID = 64

_FORM = 'Write members = [{ name = "Full Name", id = "01234567" }, …], with one { } for each member.'
_TEAM_KEYS = {
    "name": ["name", "teamname", "team", "group", "groupname", "gruppe"],
    "public_name": ["publicname"],
    "members": ["members", "member", "teammembers", "students", "student", "mitglieder"],
    "run": ["run"],
}
_MEMBER_KEYS = {
    "name": ["name", "fullname", "studentname"],
    "id": ["id", "studentid", "studentnumber", "matrikelnummer", "matrikelnr", "matriculationnumber"],
    "email": ["email", "mail"],
    "first_name": ["firstname", "givenname", "vorname"],
    "last_name": ["lastname", "surname", "familyname", "nachname"],
}
# The template's English comments would outweigh the names, by which a code page is told.
_COMMENT = re.compile(rb"(?m)^# [ -~]*(?=\r?$)")
_UNFILLED = re.compile(r"[.…?_ -]*|<(your|team|full|student) [a-z ]+>|(your|full) (team )?name|todo", re.I)
_EMAIL = re.compile(r"[^\s<>(),;@]{1,64}@[^\s<>(),;]+")
_STUDENT_ID = re.compile(r"(?<![^\s(\[,;:])[A-Za-z]{0,3}\d{4,}[A-Za-z]?(?![^\s)\],;:])")


def read_team(file: File) -> tuple[TeamDetails, list[Problem]]:
    """Return the details, with repairs as notes and what is left out as warnings. Raises `Refusal`."""
    if file.size > MAX_BYTES:
        cause = f"The file has {file.size // 1000:,} kB; at most {MAX_BYTES // 1000} kB are read."
        raise Refusal(cause, "Save only the team's name and members, as plain text.", file.path)
    text = without_fences(decode(_COMMENT.sub(b"", file.read())))
    if text.startswith("{\\rtf") or "\0" in text:
        raise Refusal(
            "The file is not plain text.",
            "In TextEdit, choose Format > Make Plain Text; in Word, save as Plain Text in UTF-8.",
            file.path,
        )
    pairs, problems = parse(text, file.path)
    reader = _Reader(file.path, text, problems)
    return reader.details(pairs), list(dict.fromkeys(problems))


def _meaning(key: str, keys: dict[str, list[str]]) -> str | None:
    return next((meaning for meaning, spellings in keys.items() if heading_key(key) in spellings), None)


@dataclass
class _Reader:
    path: str
    text: str
    problems: list[Problem]
    names: list[str] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    public_name: str = ""

    def details(self, pairs: Pairs) -> TeamDetails:
        self._team(pairs)
        names = list(dict.fromkeys(filter(None, self.names)))
        if len(names) > 1:
            cause = f"The team is named both {quote(names[0])} and {quote(names[1])}."
            raise Refusal(cause, f"Give the team one name. {_FORM}", self._place(names[1]))
        if not names:
            self._tell("warning", "The team has no name.", 'Write name = "Our Team" at the top.', "name")
        if not (members := self._distinct_members()):
            self._tell("warning", "No member is named.", _FORM, "members")
        return TeamDetails(names[0] if names else None, members, self.public_name or None)

    def _team(self, pairs: Pairs) -> None:
        for key, value in pairs:
            # member1, [team.members] and [members.ada] all list members.
            meanings = [_meaning(part.rstrip("0123456789"), _TEAM_KEYS) for part in key.split(".")]
            if meanings[-1] == "public_name":
                self.public_name = self._text(key, value, MAX_NAME)
            elif "members" in meanings:
                self._members(value)
            elif meanings[-1] == "name" and isinstance(value, tuple):
                self._team(value)
            elif meanings[-1] == "name":
                self.names.append(self._text(key, value, MAX_NAME))
            else:
                self._unknown(key, _TEAM_KEYS)

    def _members(self, value: Value) -> None:
        if isinstance(value, str):
            self._members(self._split(value))
        elif isinstance(value, list):
            people = [self._member(item) for item in value]
            typed = [person for person, item in zip(people, value, strict=True) if isinstance(item, str)]
            if any(p.id and not p.name for p in typed) and any(p.name and not p.id for p in typed):
                raise Refusal(
                    "Names and ids are listed as if each were a member.", _FORM, self._place("members")
                )
            self.members += people
        elif any(_meaning(key, _MEMBER_KEYS) for key, _ in value):
            self.members.append(self._member(value))
        else:  # A table by name, with an id or a table for each member.
            for key, item in value:
                is_id = isinstance(item, str) and _STUDENT_ID.fullmatch(item)
                self.members.append(self._member((("name", key), ("id", item)) if is_id else item))

    def _split(self, text: str) -> list[Value]:
        """Split a string into members. Refuse `Ada, Grace`, which could be two members or one."""
        parts = [part.strip() for part in re.split(r"[,;\n&]| and | und ", text) if part.strip()]
        if len(parts) == 2 and _STUDENT_ID.fullmatch(parts[1]):
            return [text]
        if len(parts) > 1 and not all(" " in part for part in parts):
            raise Refusal(f"It is unclear how many members {quote(text)} are.", _FORM, self._place(text))
        return list(parts)

    def _member(self, value: Value) -> Member:
        if not isinstance(value, tuple):
            value = self._fields(
                ", ".join(
                    self._text("members", item, 300)
                    for item in (value if isinstance(value, list) else [value])
                )
            )
        fields: dict[str, str] = {}
        for key, item in value:
            if (meaning := _meaning(key, _MEMBER_KEYS)) is None:
                self._unknown(key, _MEMBER_KEYS)
            elif meaning in fields:
                raise Refusal(f"A member has the key {quote(key)} twice.", _FORM, self._place(str(item)))
            else:
                fields[meaning] = self._text(key, item, {"id": MAX_ID, "email": 254}.get(meaning, MAX_NAME))
        parts = [fields.get("first_name"), fields.get("name"), fields.get("last_name")]
        # Beside only a first name, "name" is the last name, as on German forms.
        name = (
            parts[1]
            if parts[1] and all(part in parts[1] for part in parts if part)
            else " ".join(filter(None, parts))
        )
        return Member(shorten(name, MAX_NAME) or None, fields.get("id") or None, fields.get("email") or None)

    def _fields(self, text: str) -> Pairs:
        """Take apart a member written as one string, such as `Ada Lovelace (01234567)`."""
        emails, rest = _EMAIL.findall(text), _EMAIL.sub("", text)
        ids, rest = _STUDENT_ID.findall(rest), _STUDENT_ID.sub("", rest)
        if len(emails) > 1 or len(ids) > 1:
            raise Refusal(f"{quote(text)} seems to be more than one member.", _FORM, self._place(text))
        if emails or ids:
            rest = re.sub(r"(?i)\b(student )?id\b[ :=]*|[()<>\[\]]", "", rest).strip(" ,;:-–/")
        return ("name", rest), ("id", "".join(ids)), ("email", "".join(emails))

    def _distinct_members(self) -> tuple[Member, ...]:
        listed = [member for member in self.members if member != Member()]
        members = list(dict.fromkeys(listed))
        if len(members) > MAX_MEMBERS:
            raise Refusal(f"More than {MAX_MEMBERS} members are listed.", "List only your team.", self.path)
        if len(members) < len(listed):
            self._tell("note", "A member who is listed twice was counted once.", None, "members")
        uses = Counter(id_key(member.id) for member in members if member.id)
        for index, member in enumerate(members):
            if member.id is None:
                self._tell("warning", f"{quote(member.label)} has no id.", _FORM, member.label)
            elif uses[id_key(member.id)] > 1 and member.name:
                cause = f"The id {quote(member.id)} is given for several members, and was left out."
                self._tell("warning", cause, "Give each member their own student id.", member.id)
                members[index] = replace(member, id=None)
        return tuple(members)

    def _text(self, key: str, value: Value, limit: int) -> str:
        if not isinstance(value, str):
            hint = "Write one text in quotation marks."
            raise Refusal(f"{quote(key)} is a list or a table.", hint, self._place(key))
        text = clean(value)
        if len(text) > limit:
            self._tell("note", f"{quote(text)} was cut to {limit} characters.", None, value[:20])
        return "" if _UNFILLED.fullmatch(text) else shorten(text, limit)

    def _unknown(self, key: str, keys: dict[str, list[str]]) -> None:
        if heading_key(key) == "run":  # `named_program` reads it, also below a member's heading.
            return
        meanings = {spelling: meaning for meaning, spellings in keys.items() for spelling in spellings}
        close = get_close_matches(heading_key(key), meanings, n=1, cutoff=0.5 if len(key) < 3 else 0.65)
        hint = f"Did you mean '{meanings[close[0]]}'?" if close else f"The keys here are {', '.join(keys)}."
        self._tell("warning", f"The key {quote(key)} is unknown, and was left out.", hint, key)

    def _tell(self, severity: Severity, message: str, hint: str | None, near: str) -> None:
        self.problems.append(Problem(severity, message, hint, self._place(near)))

    def _place(self, near: str) -> str:
        """Locate the first line that has this text, outside the comments."""
        lines = enumerate(self.text.splitlines(), 1)
        found = (number for number, line in lines if near in line and not line.lstrip().startswith("#"))
        return f"{self.path}:{number}" if (number := next(found, None)) else self.path
