"""The instructor's word in course.toml, given to the teams that it names."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from ..model.settings import Rules
from ..util.problems import Problem
from .names import names_of, unique_key
from .team import Team


def extensions_of(rules: Rules, teams: Sequence[Team]) -> dict[str, datetime]:
    """Return the longest extension of each team that has one, by key."""
    names = names_of(teams)
    granted = [(until, names.keys(word)) for word, until in rules.extensions.items()]
    return {keys.pop(): until for until, keys in sorted(granted, key=lambda pair: pair[0]) if len(keys) == 1}


def apply_decisions(rules: Rules, teams: Sequence[Team]) -> list[Problem]:
    """Give the teams their overrides, comments and prizes. Return a notice of each name that fits no team."""
    winners = [
        (prize, w) for prize, to in rules.prizes.items() for w in ([to] if isinstance(to, str) else to)
    ]
    words = dict.fromkeys([*rules.extensions, *rules.overrides, *rules.comments, *(w for _, w in winners)])
    if not words:
        return []
    by_key = {team.key: team for team in teams}
    names, meant, notices = names_of(teams), {}, []
    for word in words:
        keys = sorted(names.keys(word))
        if len(keys) == 1:
            meant[word] = by_key[keys[0]]
        elif not keys:
            message = f"course.toml names '{word}', which is no team or student so far."
            notices.append(Problem("warning", message, names.guess(word)))
        for key in keys if len(keys) > 1 else ():
            options = f"Use one of: {', '.join(map(unique_key, keys))}."
            by_key[key].attention.append(
                Problem("error", f"'{word}' in course.toml fits several teams.", options)
            )
            if word in rules.extensions or word in rules.overrides:
                by_key[key].hold("A decision of the instructor fits more than one team.")
    extensions = extensions_of(rules, teams) if rules.extensions else {}
    for key, team in by_key.items():
        if not team.has_handed_in:
            team.deadline = replace(team.deadline, extension=extensions.get(key))
        elif team.deadline.extension != extensions.get(key):
            reason = "It is unclear whether an extension is meant for this team."
            team.hold(reason, "Its extension is in doubt.", f"Its key is '{unique_key(key)}'.")
        rulings = {word: ruling for word, ruling in rules.overrides.items() if meant.get(word) is team}
        if len(rulings) > 1:
            question = f"course.toml has several overrides for this team: {', '.join(rulings)}."
            team.hold("The instructor's decisions about this team conflict.", question, "Keep one.")
        elif rulings:
            (team.ruling,) = rulings.values()
    for word, comment in rules.comments.items():
        if commented := meant.get(word):
            commented.comment = "\n\n".join(filter(None, [commented.comment, comment]))
    for prize, word in winners:
        if word in meant:
            meant[word].prizes.append(prize)
    return notices
