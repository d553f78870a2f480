"""What holds under every scheme."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from grader import Layout, Schema, TeamResult
from grader.handins.timing import Deadline
from grader.model.exercise import ExerciseInfo, ExerciseResult
from grader.model.handout import Manifest
from grader.model.marking import Marking
from grader.model.results import MetricInfo, QuizResult, total
from grader.model.settings import Rules, Ruling
from grader.points.scheme import scheme_of
from grader.registry import Registry
from grader.scoring.pass_mark import Figures

DUE = datetime(2027, 3, 27, 12, tzinfo=UTC)
EXERCISES = ExerciseInfo("f", 1), ExerciseInfo("g", 2.5)


def scheme(sign=1, questions=("q1",), **settings):
    manifest = Manifest(
        challenge="hw",
        title="",
        release="",
        metric=MetricInfo("m", sign > 0),
        builtin_metric=False,
        baseline=0.5 * sign,
        pass_mark=0.55 * sign,
        baselines={"strong": 0.8 * sign},
        live=True,
        layout=Layout(),
        schema=Schema("values", 30),
        files={},
        exercises=EXERCISES,
    )
    public = Figures(manifest.baseline, manifest.pass_mark, manifest.baselines)
    return scheme_of(Rules(deadline=DUE, **settings), manifest, questions, public, Registry())


def random_scheme(chance):
    sign = chance.choice([1, -1])

    def steps():
        levels = [0.3 * sign, "baseline", "pass_mark", 0.7 * sign, "strong", "best"]
        chosen = [level for level in levels if chance.random() < 0.6]
        return list(zip(chosen, sorted(round(chance.uniform(0, 100), 3) for _ in chosen), strict=True))

    made = scheme(
        sign,
        scale=steps(),
        public_scale=steps(),
        interpolate=chance.random() < 0.5,
        quiz_points=chance.choice([0, 7, 30]),
        exercise_points=chance.choice([0, 0.7, 20]),
        rubric={"report": 30},
        late={"grace_minutes": chance.choice([0, 15, 2000]), "per_day": chance.random(), "max_days": 4},
    )
    best = [sign * chance.uniform(0.2, 1)]
    return replace(
        made, bests=best, public_bests=best, markings={"a": Marking({"report": chance.randint(0, 30)})}
    )


def random_homework(chance):
    manifest = Manifest(challenge="hw", title="", release="", files={"quiz.json": ""}, exercises=EXERCISES)
    choices = {"quiz_points": [0, 7, 30], "exercise_points": [0.7, 20], "pass_share": [0, 0.3, 1]}
    settings = {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.5}
    rules = Rules(deadline=DUE, late={"per_day": chance.random(), "max_days": 4}, **settings)
    return scheme_of(rules, manifest, ["q1"], None, Registry())


def team(score, quiz=5, days_late=0, shares=(1, 0.5)):
    """A team with these `shares` of its exercises' points. Without a score, it has done homework."""
    earned = zip(EXERCISES, shares, strict=False)
    return TeamResult(
        "A",
        "a",
        "pending" if score is None else "failed",
        score=score,
        public_score=score,
        quiz=QuizResult(quiz, 7),
        days_late=days_late,
        exercises=tuple(
            ExerciseResult(each.name, share * each.weight, each.weight, "partial") for each, share in earned
        ),
    )


@pytest.mark.parametrize("seed", range(40))
def test_better_exercises_never_earn_less(seed):
    chance = random.Random(seed)
    made, score = (random_scheme(chance), 0.6) if seed % 2 else (random_homework(chance), None)
    days, shares = (
        chance.randint(0, 2),
        [sorted([0, 1, *(chance.random() for _ in range(20))]) for _ in EXERCISES],
    )
    results = [team(score, days_late=days, shares=each) for each in zip(*shares, strict=True)]
    points = [total(made.awards(result)) for result in results]
    assert points == sorted(points)
    passing = [made.status(result) == "passed" for result in results]
    assert passing == sorted(passing)


@pytest.mark.parametrize("seed", range(20))
def test_exercises_that_were_not_run_leave_the_total_open_unless_it_is_set(seed):
    chance = random.Random(seed)
    made, score = (random_scheme(chance), 0.6) if seed % 2 else (random_homework(chance), None)
    made, waiting = replace(made, exercise_points=20), team(score, days_late=chance.randint(0, 2), shares=())
    for ruling in (
        None,
        *(Ruling(reason="x", accept=True, status=each) for each in (None, "passed", "failed")),
    ):
        assert total(made.awards(waiting, ruling)) is None
    assert total(made.awards(waiting, Ruling(reason="x", points=12))) == 12


@pytest.mark.parametrize("seed", range(40))
def test_homework_passes_by_the_points_that_it_would_have_on_time(seed):
    made = random_homework(chance := random.Random(seed))
    on_time = team(None, chance.randint(0, 7), shares=(chance.randint(0, 1), chance.randint(0, 1)))
    points = total(made.awards(on_time))
    expected = "passed" if points >= made.points_to_pass else "failed"
    assert made.status(replace(on_time, days_late=chance.randint(0, 4))) == expected
    assert total(made.awards(on_time, Ruling(reason="x", status="passed"))) == max(
        points, made.points_to_pass
    )
    assert total(made.awards(team(None, 7, shares=(1, 1)))) == made.out_of


@pytest.mark.parametrize("seed", range(40))
def test_a_better_score_never_earns_less(seed):
    made = random_scheme(chance := random.Random(seed))
    merits = sorted(
        [*(chance.uniform(0, 1.1) for _ in range(40)), 0.3, 0.5, 0.55, 0.7, 0.8, abs(made.bests[0])]
    )
    days = chance.randint(0, 2)
    points = [total(made.awards(team(made.scale.sign * merit, days_late=days))) for merit in merits]
    assert points == sorted(points)


@pytest.mark.parametrize("seed", range(40))
def test_an_earlier_arrival_never_earns_less(seed):
    made = random_scheme(chance := random.Random(seed))
    deadline, score = Deadline(DUE, late=made.settings.late), made.scale.sign * chance.random()
    times = sorted(DUE + timedelta(hours=chance.uniform(-5, 130)) for _ in range(40))
    results = [team(score, days_late=deadline.days_at(time)) for time in times]
    points = [total(made.awards(replace(r, status="late") if r.days_late > 4 else r)) for r in results]
    assert all(earlier >= later >= 0 for earlier, later in pairwise(points))
    assert points[-1] == 0


@pytest.mark.parametrize("seed", range(10))
def test_the_awards_in_the_results_add_up_to_everyones_points(homework, seed):
    chance = random.Random(seed)
    homework.configure(
        f'time_zone = "Europe/Vienna"\nslip_days = {chance.randint(0, 2)}\n[challenges.hw1]\n'
        f"deadline = 2027-04-16T18:00:00\nlate = {{ per_day = {chance.random():.3f}, max_days = 3 }}\n"
        'scale = [[0.55, 3.333], ["medium", 47], ["best", 101]]\npublic_scale = [[0.5, 1], [1, 7]]\n'
        'interpolate = true\nadjustments.10002 = { points = -3.3, reason = "x" }\n'
        f'overrides.Wrens = {{ {chance.choice(["points = 12.34", "accept = true"])}, reason = "x" }}'
    )
    for student in chance.choices(["ada", "bo", "cy", "di"], k=7):
        homework.send(student, chance.randint(50, 99), chance.randint(50, 99), hours=chance.uniform(-40, 80))
    points = homework.points()
    for result in homework.grade().values():
        assert sum(award.points for award in result.awards) == pytest.approx(result.points)
        for member in result.members:
            own = [*result.awards, *(share.awards if (share := result.share_of(member)) else ())]
            assert sum(award.points for award in own) == pytest.approx(points[member.name.split()[0].lower()])


@pytest.mark.parametrize("seed", range(20))
def test_without_a_scheme_the_points_are_those_for_passing_and_a_share_of_the_quizs(seed):
    chance = random.Random(seed)
    pass_points, quiz_points = chance.choice([(70, 30), (chance.randint(0, 99), chance.uniform(1, 50))])
    for questions in (), ("q1",):
        made = scheme(1, questions, pass_points=pass_points, quiz_points=quiz_points)
        for score in 0.2, 0.55, 0.5500001:
            marks = round(chance.uniform(0, 7), 4)
            share = marks / 7 if questions else score > 0.55
            expected = round(pass_points * (score > 0.55) + quiz_points * share, 2)
            assert total(made.awards(team(score, marks))) == expected
