"""Finding one team's result and files again."""

import re
import shutil
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..handins.store import Store
from ..model.people import fold, id_key, name_key
from ..model.results import Results, TeamResult
from ..util import storage
from ..util.problems import GraderError, did_you_mean


def find_team(results: Results, reference: str) -> TeamResult:
    def fits(team: TeamResult) -> bool:
        names = [team.key, team.team, team.public_name, *(attempt.name for attempt in team.attempts)]
        return fold(reference) in map(
            fold, [*names, *(member.email or "" for member in team.members)]
        ) or any(
            (member.id and id_key(member.id) == id_key(reference))
            or name_key(member.label) == name_key(reference)
            for member in team.members
        )

    found = [team for team in results.teams if team.key == reference] or list(filter(fits, results.teams))
    if not found:
        guess = did_you_mean(reference, {team.team for team in results.teams})
        raise GraderError(f"No team of {results.challenge} is called '{reference}'. {guess[:300]}")
    if len(found) > 1:
        raise GraderError(
            f"'{reference}' fits several teams. Name one: {', '.join(team.key for team in found)}."
        )
    return found[0]


def copy_files(course: Course, name: str, team: TeamResult, folder: Path) -> int:
    """Returns how many. Nothing that is there is overwritten."""
    wanted, copied = {receipt.id for receipt in team.attempts}, 0
    with Store.open(course, Release.open(course, name).handout) as store:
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
