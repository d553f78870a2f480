from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grader
from grader import Course


@pytest.fixture
def table():
    """600 rows with two inputs, a weight, and a target of each kind."""
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 600)).round(3)
    level = np.digitize(a + a * b + noise / 2, [-0.6, 0.6])
    targets = {
        "amount": (10 + a + a * b + noise / 2).round(3),
        "yes": (a + a * b + noise / 2 > 0).astype(int),
        "grade": level + 8,
        "size": np.array(["small", "medium", "large"])[level],
    }
    return pd.DataFrame(
        {"id": rng.permutation(600) + 1000, "a": a, "b": b, "weight": rng.integers(1, 4, 600)} | targets
    )


@pytest.fixture
def new(course, grade, table):
    """Runs `grade new task` on the table with one of its targets."""

    def run(target, *options):
        table[["id", "a", "b", "weight", target]].to_csv("data.csv", index=False)
        return grade("new", "task", "--data", "data.csv", "--id", "id", "--target", target, *options)

    return run


@pytest.fixture
def hidden(course, table):
    """Returns the table's rows that the released test.csv has, in its order."""
    return lambda: table.set_index("id").loc[pd.read_csv("handouts/task/test.csv")["id"]].reset_index()


@pytest.fixture
def hand_in(course):
    """Grades a table of predictions for each team, and returns the teams' results by name."""

    def run(**teams):
        for name, predictions in teams.items():
            Path("submissions", name).mkdir(parents=True, exist_ok=True)
            predictions.to_csv(f"submissions/{name}/predictions.csv", index=False)
        results = grader.grade(Course(course.root), "task", [Path("submissions")]).results
        return {team.key: team for team in results.teams}

    return run
