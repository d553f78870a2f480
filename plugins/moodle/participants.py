"""A download's submissions beside the worksheet's rows."""

from collections import defaultdict
from collections.abc import Sequence

from grader import File, HandIn, Problem

from ..common.matching import warn
from .copies import Submission
from .names import as_in_file_names
from .worksheet import Participant, read_worksheet


class People:
    """The worksheet's participants, or nobody."""

    def __init__(self, participants: Sequence[Participant]) -> None:
        self.numbered = {person.number: person for person in participants}
        self.groups: dict[str, list[Participant]] = defaultdict(list)
        for person in participants:
            if person.group:
                self.groups[as_in_file_names(person.group)].append(person)

    def group(self, submission: Submission) -> list[Participant]:
        """The members, if it is named after a group. Names that differ only in dropped signs tell nothing."""
        members = self.groups.get(as_in_file_names(submission.label), [])
        return members if len({person.group for person in members}) == 1 else []

    def person(self, submission: Submission) -> Participant | None:
        person = self.numbered.get(submission.number)
        if not person or self.group(submission) or not person.fits(submission.label):
            return None
        in_group = as_in_file_names(submission.label).startswith(as_in_file_names(person.group))
        return person if in_group or (person.name and "-" not in submission.label) else None

    def know(self, submission: Submission) -> bool:
        return bool(self.group(submission) or self.person(submission))


def best_worksheet(
    sheets: list[File], submissions: list[Submission], problems: list[Problem]
) -> Sequence[Participant]:
    """Of several, the one for this assignment."""
    fits: dict[tuple[Participant, ...], tuple[int, int]] = {}
    for file in sheets:
        participants = read_worksheet(file).participants
        people = People(participants)
        handed_in = sum(person.late is not None for person in participants)
        fits[participants] = sum(map(people.know, submissions)), handed_in
    best = max(fits, key=fits.__getitem__, default=())
    if best and fits[best][0]:
        return best
    cause = (
        "The worksheet is another assignment's" if sheets else "Moodle's download came without a worksheet"
    )
    message = f"{cause}, so lateness, drafts and the members of groups are unknown."
    problems.append(
        Problem("warning", message, "Give this assignment's grading worksheet in the same command.")
    )
    return ()


def remarks(hand_ins: list[HandIn], submissions: list[Submission], people: People) -> list[Problem]:
    again = "Download the submissions and the worksheet at the same time."
    shared = [
        each.name for each in hand_ins if each.identities[0].startswith("moodle::") and not each.members
    ]
    problems = warn(
        "All students without a Moodle group share one hand-in, which counts for those whom it names", shared
    )
    if not people.numbered:
        return problems
    unknown = [each.label for each in submissions if not people.know(each)]
    unjudged = [each.name for each in hand_ins if each.late is None and not each.draft]
    present = {person for each in submissions for person in (people.person(each), *people.group(each))}
    absent = [
        person.member.label
        for person in people.numbered.values()
        if person.late is not None and person not in present
    ]
    return [
        *problems,
        *warn("In Moodle's download but not in its worksheet", unknown, again),
        *warn("Submitted according to the worksheet, but not in the download", absent, again),
        *warn(
            "The worksheet's status does not tell whether these were on time",
            unjudged,
            f"{again} English, German, French and Spanish are understood.",
        ),
    ]
