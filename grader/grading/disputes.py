"""Finding one team's result and files again."""

import re
import shutil
from pathlib import Path

from ..handins.store import Store
from ..model.results import Results, TeamResult
from ..teams.names import Names, unique_key
from ..util import storage


def find_team(results: Results, reference: str) -> TeamResult:
    """Return the result of the team that has this key or name, or this member."""
    teams, names = {team.key: team for team in results.teams}, Names[str]()
    for key, team in teams.items():
        names.add(
            key,
            [key, unique_key(key), team.team, team.public_name, *(a.name for a in team.attempts)],
            team.members,
        )
    return (
        teams.get(reference)
        or teams[names.one(reference, f"team of {results.challenge}", {k: k for k in teams})]
    )


def copy_files(store: Store, team: TeamResult, folder: Path) -> int:
    """Copy the team's attempts into the folder, overwriting nothing. Return how many files were copied."""
    wanted, copied = {receipt.id for receipt in team.attempts}, 0
    for attempt in store.attempts():
        for file in store.files(attempt.content) if attempt.id[:8] in wanted else ():
            target = folder.joinpath(attempt.id[:8], *map(_safe, file.path.split("/")))
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                with file.open() as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                copied += 1
    return copied


def _safe(part: str) -> str:
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", part)[-60:].rstrip(". ") or "_"
    return "_" + name if storage.is_reserved(name) else name
