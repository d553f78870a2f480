"""The instructor's word in course.toml, given to the teams that it names."""

from ..model.settings import Rules
from ..teams.naming import Names
from ..util.problems import Problem, did_you_mean
from .case import Case


def meant(reference: str, names: Names, cases: dict[str, Case]) -> list[Case]:
    keys = names.keys(reference)
    if len(keys) <= 1:
        return [cases[key] for key in keys]
    options = ", ".join(sorted(keys))
    notice = Problem("error", f"'{reference}' in course.toml fits several teams.", f"Use one of: {options}.")
    for case in (cases[key] for key in keys):
        if notice not in case.attention:
            case.attention.append(notice)
    return []


def apply_instructors_word(rules: Rules, names: Names, cases: dict[str, Case]) -> list[Problem]:
    winners = [
        (prize, team) for prize, to in rules.prizes.items() for team in ([to] if isinstance(to, str) else to)
    ]
    granted = {
        case.team.key: until for name, until in rules.extensions.items() for case in meant(name, names, cases)
    }
    for key, case in cases.items():
        if not case.counted:
            case.deadline = granted.get(key, case.deadline)
        elif case.extended != (key in granted):
            # The extension had to be given out before it was known which claims count.
            case.holds.append(Problem("error", "It is unclear whether an extension is meant for this team."))
            case.attention.append(Problem("error", "Its extension is in doubt.", f"Its key is '{key}'."))
    for reference, ruling in rules.overrides.items():
        for case in meant(reference, names, cases):
            if case.ruling:
                case.failure = f"course.toml has two overrides for this team; one is '{reference}'. Keep one."
            case.ruling = ruling
            if case.counted and not case.counted.main and ruling.points is None and ruling.status != "late":
                message = "An override does not get late work scored, nor its quiz marked."
                case.attention.append(Problem("warning", message, "An extension does."))
    for reference, comment in rules.comments.items():
        for case in meant(reference, names, cases):
            case.comment = "\n\n".join(filter(None, [case.comment, comment]))
    for prize, reference in winners:
        for case in meant(reference, names, cases):
            case.prizes.append(prize)
    for reference in (*rules.extensions, *rules.overrides):
        for key in keys if len(keys := names.keys(reference)) > 1 else ():
            cases[key].holds.append(Problem("error", "A decision of the instructor fits more than one team."))
    notices = []
    for reference in dict.fromkeys(
        [*rules.extensions, *rules.overrides, *rules.comments, *(w for _, w in winners)]
    ):
        if not names.keys(reference):
            guess = did_you_mean(reference.casefold(), names.all())
            message = f"course.toml names '{reference}', which is no team or student so far."
            notices.append(Problem("warning", message, guess if guess.startswith("Did") else None))
    return notices
