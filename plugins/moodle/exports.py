"""Grades into the worksheet, and the teams' pages into a zip of feedback files."""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from grader import Course, Export, File, GraderError, Problem, Results, TeamResult, fold

from ..common.matching import Matches, has_grade, match, share, warn, withheld
from ..common.pages import team_page
from ..common.sheet import filled_name, given_file, read_maximum
from .names import as_in_file_names, is_default_group, read_account
from .worksheet import Worksheet, read_worksheet

_LOCKED = {"no", "nein", "non"}


def export_worksheet(
    course: Course, results: Results, path: Path | None, column: str | None = None
) -> Export:
    worksheet = read_worksheet(given_file(path, "the grading worksheet that you downloaded from Moodle"))
    sheet, matches = worksheet.sheet, _match(worksheet, results)
    grade = sheet.column(column) if column else worksheet.column("grade")
    if grade is None:
        raise GraderError(
            f"Which column of {sheet.file.path} takes the grade? Name it with --column: "
            f"{', '.join(sheet.headings)}."
        )
    limits = [worksheet.column("maximum"), worksheet.column("scale"), grade + 1]
    limit = next(index for index in limits if index is not None)
    changeable = worksheet.column("changeable")
    values, locked, capped, replaced = {}, [], [], []
    for person in worksheet.participants:
        if not (team := matches.teams.get(person.row)):
            continue
        if fold(sheet.cell(person.row, changeable)) in _LOCKED:
            locked.append(person.member.label)
            continue
        if share(team, results) > 1:
            capped.append(person.member.label)
        values[person.row] = _grade(
            team, results, sheet.cell(person.row, limit), sheet.grid.location(person.row)
        )
        if sheet.cell(person.row, grade) not in ("", values[person.row]):
            replaced.append(person.member.label)
    problems = [
        *matches.problems,
        *warn("Locked in Moodle, and left as they were", locked),
        *warn("Cut to the maximum, since Moodle skips a higher grade", capped),
        *warn("An earlier grade in the sheet was replaced for", replaced),
    ]
    summary = (
        f"Filled in {len(values)} of {len(worksheet.participants)} rows. "
        "In the assignment, choose 'Upload grading worksheet'."
    )
    return Export({filled_name(sheet.file): sheet.filled(grade, values)}, problems, summary)


def _grade(team: TeamResult, results: Results, limit: str, location: str) -> str:
    if maximum := read_maximum(limit):
        value, mark = maximum
        # Moodle reads a point in any language, but in English it takes "7,5" for 7.
        return f"{min(max(share(team, results), 0), 1) * value:.2f}".replace(".", mark or ".")
    if len(labels := re.split(r"\s{2,}|\n", limit)) == 2:
        return labels[team.status == "passed"]  # Moodle lists a scale from low to high.
    raise GraderError(
        f"{location}: The maximum grade '{limit}' is neither a number nor a scale of two steps. "
        "Set the assignment's grade type to 'Point', and download the worksheet again."
    )


def _match(worksheet: Worksheet, results: Results) -> Matches:
    numbered, memberless = defaultdict(list), defaultdict(list)
    for team in results.teams:
        accounts = [
            account for member in team.members for account in member.accounts if read_account(account)
        ]
        for identity in (*team.identities, *accounts):
            if found := read_account(identity):
                numbered[found[0]].append((identity, found[1]))
                if not accounts:
                    memberless[found[1]].append(identity)
    groups = defaultdict(set)
    for person in worksheet.participants:
        groups[as_in_file_names(person.group)].add(person.group)
    rows, recognised = {}, False
    for person in worksheet.participants:
        group = as_in_file_names(person.group)
        # A group's id may equal a participant's number.
        own = [
            identity
            for identity, label in numbered[person.number]
            if person.fits(label) and label not in groups
        ]
        if group and len(groups[group]) == 1 and not is_default_group(group):
            own += memberless[group]
        recognised = recognised or bool(own)
        rows[person.row] = replace(person.member, accounts=(*person.member.accounts, *own))
    matches = match(rows, results)
    if any(numbered.values()) and not recognised:
        message = "No participant number in this worksheet is one of the graded download's."
        matches.problems.insert(0, Problem("warning", message, "Is it another assignment's worksheet?"))
    return matches


def export_feedback(course: Course, results: Results, path: Path | None) -> Export:
    teams = [team for team in results.teams if has_grade(team) and team.status != "missing"]
    accounts = [(team, read_account(identity)) for team in teams for identity in team.identities]
    targets = {found[0]: (found[1], team) for team, found in accounts if found}
    problems = withheld(results.teams)
    if path:
        worksheet = read_worksheet(File.on_disk(path))
        matches = _match(worksheet, results)
        # Groups go by the numbers of their download, which only that tells.
        if not any(person.group for person in worksheet.participants):
            problems = matches.problems
            targets = {
                person.number: (person.name or person.title, team)
                for person in worksheet.participants
                if (team := matches.teams.get(person.row)) and team.status != "missing"
            }
    elif any(found and targets[found[0]][1] is not team for team, found in accounts):
        raise GraderError(
            "The hand-ins come from several Moodle assignments whose numbers overlap, so a page could reach "
            "the wrong team. Name the worksheet of one assignment at the end of the command."
        )
    if not targets:
        raise GraderError(
            "No graded team has a number in Moodle. Grade Moodle's download or, in an assignment without "
            "groups, name its grading worksheet at the end of the command."
        )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number, (name, team) in sorted(targets.items()):
            # The flat form is the one that every version accepts. Moodle reads only the number.
            label = re.sub(r"[\W_]+", " ", name)[:60].strip() or "team"
            entry = zipfile.ZipInfo(
                f"{label}_{number}_assignsubmission_file_{results.challenge}-feedback.html"
            )
            archive.writestr(entry, team_page(course, results, team), zipfile.ZIP_DEFLATED)
    reached = {team.key for _, team in targets.values()}
    problems += warn(
        "No number in Moodle, so no feedback file", (t.team for t in teams if t.key not in reached)
    )
    summary = (
        f"Packed the pages of {len(reached)} of {len(teams)} teams. "
        "In the assignment, choose 'Upload multiple feedback files in a zip'."
    )
    return Export({"moodle-feedback.zip": content.getvalue()}, problems, summary)
