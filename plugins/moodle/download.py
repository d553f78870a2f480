"""Hand-ins from "Download all submissions", with what the worksheet adds to them."""

from calendar import timegm
from collections import defaultdict
from dataclasses import replace
from functools import cache

from grader import Delivery, Found, HandIn, Member, Problem

from ..common.entries import with_online_text
from ..common.places import claim, nearby
from .copies import Submission, groups_by_copies
from .names import account, as_in_file_names, is_anonymous, is_default_group, read_entry
from .participants import People, best_worksheet, remarks
from .worksheet import Participant, is_worksheet


def find(delivery: Delivery) -> Found:
    is_sheet = cache(is_worksheet)
    files, problems = claim(delivery, lambda file: bool(read_entry(file)), is_sheet, "a Moodle download")
    sheets = [
        file for file in nearby(delivery if files else replace(delivery, beside=()), files) if is_sheet(file)
    ]
    used = [*files, *(sheet for sheet in sheets if sheet in delivery.files)]
    if not files:
        if used and not delivery.beside:
            message = "This Moodle worksheet is read only together with its download."
            problems.append(Problem("note", message, "Give both in one command.", used[0].path))
        return Found((), used, problems)

    entries = defaultdict(list)
    for entry in filter(None, map(read_entry, files)):
        entries[entry.number, entry.label].append(entry)
    submissions = [Submission(number, label, own) for (number, label), own in entries.items()]
    people = People(best_worksheet(sheets, submissions, problems))
    hand_ins = _hand_ins(submissions, people)
    return Found(hand_ins, used, problems + remarks(hand_ins, submissions, people))


def _hand_ins(submissions: list[Submission], people: People) -> list[HandIn]:
    hand_ins = []
    copies: dict[tuple[str, object], list[Submission]] = defaultdict(list)
    groups = groups_by_copies([each for each in submissions if not people.know(each)])
    for submission in submissions:
        person = people.person(submission)
        if members := people.group(submission):
            group = members[0].group
            hand_in = _bare(submission, [account(submission.number, group)])
            hand_ins.append(_of_group(hand_in, group, members, _members(members)))
        elif person and person.group and "-" in submission.label:
            copies[person.group, submission.content].append(submission)
        elif not person and submission in groups:
            copies[groups[submission], submission.content].append(submission)
        else:
            hand_in = _bare(submission, [account(submission.number, submission.label)])
            if person:
                hand_in = replace(hand_in, name=person.member.label, members=tuple(_members([person])))
                hand_in = replace(hand_in, late=person.late, late_by=person.late_by, draft=person.draft)
            hand_ins.append(hand_in)

    for (group, _), same in copies.items():
        hand_in = _bare(same[0], [account(each.number, each.label) for each in same])
        rows = people.groups.get(as_in_file_names(group), [])
        rows = [person for person in rows if person.group == group]
        if is_default_group(group):
            rows = [person for each in same if (person := people.person(each))]
        named = _members(rows) or _named_in(same, group)
        hand_ins.append(_of_group(hand_in, group, rows, named))
    return hand_ins


def _bare(submission: Submission, identities: list[str]) -> HandIn:
    """All that the download itself tells."""
    files, pages = submission.files_and_pages()
    name = f"{submission.label} {submission.number}" if is_anonymous(submission.label) else submission.label
    # The time of an online text is that of the download.
    uploads = [entry.file.modified for entry in submission.entries if entry.plugin == "file"]
    order = max((timegm(time.timetuple()) for time in uploads if time), default=0)
    return with_online_text(HandIn(name, files, tuple(sorted(identities)), order=order, verified=True), pages)


def _of_group(hand_in: HandIn, group: str, rows: list[Participant], members: list[Member]) -> HandIn:
    verdicts = {person.late for person in rows} - {None}
    # The submission is shared, so one member's extension covers it.
    late = all(verdicts) if verdicts else None
    draft = any(person.draft for person in rows) and not verdicts
    late_by = min(filter(None, (person.late_by for person in rows)), default=None) if late else None
    hand_in = replace(hand_in, name=group, late=late, late_by=late_by, draft=draft)
    if not is_default_group(group):
        return replace(hand_in, group=group, members=tuple(members))
    if len(hand_in.identities) == 1 and len(members) == 1:
        return replace(hand_in, name=members[0].label, members=tuple(members))
    # All students without a group share one submission, whether or not they took part in it.
    return replace(hand_in, identities=(account("", group),))


def _members(rows: list[Participant]) -> list[Member]:
    """An anonymous participant would be counted again under the name in `team.toml`."""
    return [person.member for person in rows if person.name]


def _named_in(copies: list[Submission], group: str) -> list[Member]:
    names = {copy.number: copy.label[len(group) + 1 :] for copy in copies}
    return [
        Member(name, accounts=(account(number, name),))
        for number, name in names.items()
        if not is_anonymous(name)
    ]
