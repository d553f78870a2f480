import csv
from dataclasses import replace
from pathlib import Path

import click

from ...course.folder import Course
from ...model.people import fold
from ...render import moment
from ...reports import spreadsheet_text
from ...teams.directory import Directory
from ...util.problems import GraderError, Problem, count, did_you_mean
from ...web.standing import team_of
from ...web.tokens import INSTRUCTOR, Holder, changing_tokens, new_token, read_tokens
from ..common import pass_course, say, show_problems, show_table, shown


@click.command("tokens")
@click.argument("teams", nargs=-1)
@click.option("--instructor", is_flag=True, help="Your own token, which shows all attempts.")
@click.option("--renew", is_flag=True, help="Replace the tokens of those named. The old ones stop working.")
@click.option("--revoke", is_flag=True, help="Sign those named out, and lock them out.")
@click.option("--list", "listing", is_flag=True, help="Show who has a token.")
@click.option("--csv", "table", type=click.Path(path_type=Path), help="Write the new tokens to a file.")
@pass_course
def command(
    course: Course,
    teams: tuple[str, ...],
    instructor: bool,
    renew: bool,
    revoke: bool,
    listing: bool,
    table: Path | None,
) -> None:
    """Issue tokens for `grade serve`: to the TEAMS named, or to all on the roster who have had none.

    A token is shown only once.
    """
    named = bool(teams or instructor)
    if renew + revoke + listing > 1 or (listing and named) or (table and (revoke or listing)):
        raise click.UsageError("These options do not go together.")
    if ((renew or revoke) and not named) or not all(map(str.strip, teams)):
        raise click.UsageError("Name a team, or give --instructor.")
    directory = Directory(course.roster())
    holders = [Holder.called(team, directory) for team in teams] + [INSTRUCTOR] * instructor
    if listing:
        _list(course, directory)
    elif revoke:
        _revoke(course, holders)
    elif named or directory.students:
        _issue(course, holders or list(map(Holder.of, directory.students)), directory, named, renew, table)
    else:
        raise GraderError("There is no roster.csv. Add one, or name the teams: `grade tokens Herons Owls`.")


def _issue(
    course: Course, holders: list[Holder], directory: Directory, named: bool, renew: bool, table: Path | None
) -> None:

    issued: dict[Holder, str] = {}
    with changing_tokens(course) as tokens:
        for identity, holder in {holder.identity: holder for holder in holders}.items():
            old = tokens.get(identity)
            if renew and not old:
                raise GraderError(f"'{holder.name}' has no token to renew. Leave out --renew.")
            if not old or renew or (named and old.revoked):
                tokens[identity], issued[holder] = new_token(holder)
            elif named:
                show_problems([Problem("note", f"{holder.name} has a token.", "--renew replaces it.")])
        if table and issued:
            _write(table, issued, directory)
    if not issued:
        say("No token was issued. `grade tokens --list` shows who has one.")
    elif table:
        say(f"Wrote {count(len(issued), 'token')} to {shown(table.resolve())}. Delete it once they are sent.")
    else:
        show_table(["Team", "Token"], [[_label(holder), text] for holder, text in issued.items()])
        say("Pass them on now: they are stored as hashes, and cannot be shown again.")
    on_roster = _on_roster(directory)
    for holder in issued:
        if on_roster and holder.identity not in on_roster and holder != INSTRUCTOR:
            hint = "If that is a slip, take it back with --revoke."
            show_problems([Problem("warning", f"{holder.name} is not on the roster.", hint)])


def _write(table: Path, issued: dict[Holder, str], directory: Directory) -> None:
    """A row per student, for a mail merge."""

    try:
        table.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise GraderError(f"{table} exists, and may hold tokens. Name a new file.") from None
    with table.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["team", "name", "email", "token"])
        for holder, text in issued.items():
            people = [(member.name, member.email) for member in team_of(holder, directory).members]
            for person in people or [(None, None)]:
                writer.writerow([*(spreadsheet_text(cell or "") for cell in (holder.name, *person)), text])


def _revoke(course: Course, holders: list[Holder]) -> None:

    with changing_tokens(course) as tokens:
        for holder in holders:
            # By name too, for someone who has since left the roster.
            found = [t for t in tokens.values() if fold(holder.name) in map(fold, _names(t.holder))]
            found = [tokens[holder.identity]] if holder.identity in tokens else found
            if len(found) != 1:
                guess = did_you_mean(holder.name, [_names(token.holder)[-1] for token in tokens.values()])
                raise GraderError(f"'{holder.name}' names no single token, so none was revoked. {guess}")
            tokens[found[0].holder.identity] = replace(found[0], revoked=True)
    say(f"Revoked: {', '.join(holder.name for holder in holders)}. Stored attempts still count.")


def _list(course: Course, directory: Directory) -> None:

    tokens, on_roster = read_tokens(course), _on_roster(directory)
    rows = [[_label(holder), "no token", ""] for key, holder in on_roster.items() if key not in tokens]
    for key, token in tokens.items():
        stray = on_roster and key not in on_roster and token.holder != INSTRUCTOR
        state = "revoked" if token.revoked else "valid, not on the roster" if stray else "valid"
        rows.append([_label(token.holder), state, moment(token.issued.astimezone(course.zone))])
    show_table(["Team", "Token", "Issued"], sorted(rows))


def _on_roster(directory: Directory) -> dict[str, Holder]:

    return {holder.identity: holder for holder in map(Holder.of, directory.students)}


def _names(holder: Holder) -> list[str]:
    return [holder.name, *filter(None, [holder.student.email, holder.student.id] if holder.student else [])]


def _label(holder: Holder) -> str:
    """Two students can have one name."""
    name, *others = _names(holder)
    return f"{name} ({others[-1]})" if others and others[-1] != name else name
