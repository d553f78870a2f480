import random
from datetime import UTC, datetime, timedelta

import pytest

from grader import Course
from grader.course.release import Release
from grader.hooks import HandIn
from grader.model.people import Member, Student
from grader.model.settings import Rules, Ruling
from grader.teams.directory import Directory
from grader.util.files import File
from grader.web.desk import Desk
from grader.web.standing import standing_in, standing_of, team_of
from grader.web.tokens import Holder

NAMES = ["Herons", "Hérons", "Owls", "Kites", "Wrens", "Rooks", "Terns", "Swifts", "Larks", "Coots"]
PEOPLE = [
    Member(f"Ann {letter}son", f"5000{n}", f"{letter}@example.org") for n, letter in enumerate("abcdefghijkl")
]
DEADLINE = datetime(2027, 4, 16, tzinfo=UTC)


@pytest.mark.parametrize("seed", range(16))
def test_a_team_judged_in_its_circle_stands_as_in_the_whole_class(toy, classroom, seed):
    """In a class that borrows names and members, and whose references fit several teams."""
    rng = random.Random(seed)
    directory = Directory([Student(p, rng.choice([None, *NAMES[:6]])) for p in PEOPLE[: rng.choice([0, 8])]])
    holders = [*map(Holder.of, directory.students), *(Holder.called(name, directory) for name in NAMES)]
    desk = Desk(Course(toy.root), Release.open(toy, "toy"))
    with desk.store() as store, store.transaction():
        for position in range(1, 11):
            person, files = (
                rng.choice(PEOPLE),
                [File.of("predictions.csv", classroom.predictions(position).encode())],
            )
            said = rng.choice([f'id = "{person.id}"', f'name = "{person.name}"'])
            details = rng.choice(["", f'name = "{rng.choice(NAMES)}"', f"members = [{{ {said} }}]"])
            files += [File.of(rng.choice(["team.toml", "Team.txt"]), details.encode())] * bool(details)
            arrived = DEADLINE + timedelta(rng.uniform(-2, 1))
            mailed = HandIn(
                "mail", files, (f"mail:{person.email}",), (Member(email=person.email),), arrived=arrived
            )
            in_folder = HandIn(name := rng.choice(NAMES), files, (f"folder:{name}",), arrived=arrived)
            hand_in = rng.choice([mailed, in_folder, *[rng.choice(holders).hand_in(files, arrived)] * 3])
            attempt, _ = store.add(store.keep(hand_in, "server"), position)
            if rng.random() < 0.1:
                store.set_state(attempt, "withdrawn")
    keys = [case.team.key for case in desk.judge(desk.attempts(), Rules(), directory.students)[0]]
    references = rng.sample([*NAMES, *keys, *(word for p in PEOPLE for word in (p.name, p.id, p.email))], 8)
    rules = Rules(
        deadline=DEADLINE,
        extensions=dict.fromkeys(references[:6], DEADLINE + timedelta(2)),
        overrides=dict.fromkeys(references[6:], Ruling(reason="Agreed.", accept=True)),
    )
    cases, _ = desk.judge(desk.attempts(), rules, directory.students)
    pairs = [
        (standing_of(holder, desk, rules, directory), standing_in(case, desk, rules))
        for holder in holders
        for case in cases
        if case.counted and set(team_of(holder, directory).identities) & set(case.team.identities)
    ]
    assert pairs
    for alone, in_class in pairs:
        assert alone == in_class


def test_a_team_that_shares_nothing_is_judged_alone(school):
    own = school.visitor("Herons").send(school.predictions()).json["attempt"]
    school.visitor("Owls").send(school.predictions())
    site = school.app.extensions["grader"].site
    (attempt,) = (attempt for attempt in site.desk("toy").attempts() if attempt.id.startswith(own))
    attempts, roster = site.desk("toy").circle(attempt, Rules(), site.directory)
    assert (attempts, [student.team for student in roster]) == ([attempt], ["Herons", "Herons"])
