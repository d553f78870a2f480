"""The record of uploads. It lies in the store of attempts, so that one transaction writes both."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from typing import Literal

from ..handins.store import Store
from ..util.problems import GraderError

FORMAT = 1
SOURCE = "server"
Kind = Literal["scored", "follow-up", "invalid"]
"""Only the first kind uses the quota."""
TABLE = """
CREATE TABLE IF NOT EXISTS uploads (
    attempt TEXT PRIMARY KEY, token TEXT, team TEXT, kind TEXT, size INTEGER, checksum TEXT, arrived REAL,
    format INTEGER)
"""


@dataclass(frozen=True)
class Upload:
    attempt: str
    token: str
    team: str
    """The identities of the token's holder and of its roster team, which several tokens may share."""
    kind: Kind
    size: int
    checksum: str
    arrived: float


def prepare(store: Store) -> None:
    store.database.execute(TABLE)
    if store.database.execute("SELECT 1 FROM uploads WHERE format > ?", [FORMAT]).fetchone():
        raise GraderError("The uploads were stored by a later version. Upgrade challenge-grader.")


def add(store: Store, upload: Upload) -> None:
    row = *vars(upload).values(), FORMAT
    store.database.execute("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def length(store: Store) -> int:
    return store.database.execute("SELECT coalesce(max(rowid), 0) FROM uploads").fetchone()[0]


def of_team(store: Store, token: str, team: str) -> list[Upload]:
    rows = store.database.execute("SELECT * FROM uploads WHERE token = ? OR team = ?", [token, team])
    return [Upload(*row[:-1]) for row in rows]


def find(store: Store, attempt: str) -> Upload | None:
    row = store.database.execute("SELECT * FROM uploads WHERE attempt = ?", [attempt]).fetchone()
    return Upload(*row[:-1]) if row else None


def used(uploads: list[Upload], kind: Kind, now: datetime, zone: tzinfo) -> int:
    """On the course's day."""
    today = now.astimezone(zone).date()
    return sum(u.kind == kind and datetime.fromtimestamp(u.arrived, zone).date() == today for u in uploads)


def next_day(now: datetime, zone: tzinfo) -> datetime:
    return datetime.combine(now.astimezone(zone).date() + timedelta(days=1), time(), zone)
