from pathlib import Path

import pytest

PLUGIN = """
from pathlib import Path
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(2000, 3))
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    {change}
    return Dataset.split(X, y, seeds, test_share=0.5)

def solve(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

@hookimpl
def grader_challenges():
    return [Challenge("own", load, solve, metrics.accuracy, {fields})]
"""


def write(change="", fields=""):
    Path("challenges/own.py").write_text(PLUGIN.format(change=change, fields=fields), encoding="utf-8")


def test_check_writes_nothing_and_foretells_the_release(grade, course):
    write()
    checked = grade("check", "own")
    assert (checked.exit_code, course.released()) == (0, [])
    assert checked.output.count("ok  ") == 13
    mark = checked.output.partition("the pass mark is ")[2].splitlines()[0]
    assert f"Teams pass above {mark}" in grade("release", "own").output


@pytest.mark.parametrize("command", ["check", "release"])
def test_an_error_stops_both(grade, course, command):
    write(change="X[:, 2] = 5 - y")
    result = grade(command, "own")
    assert (result.exit_code, course.released(), course.handout("own").exists()) == (1, [], False)
    assert "the target is copied in the test column 'x3'" in result.output


@pytest.mark.parametrize("command", ["check", "release"])
def test_the_courses_secret_in_the_handout(grade, course, command):
    write(fields="task=Path('private/secret')")
    result = grade(command, "own")
    assert result.exit_code == 1
    assert "README.html contains the secret" in result.output and "5e5e" not in result.output


@pytest.mark.parametrize(
    ("notebook", "message"),
    [
        ("open('absent.csv')", "It stops with: FileNotFoundError"),
        ("%matplotlib inline", "It writes no predictions.csv"),
        (
            "open('predictions.csv', 'w').write('1\\n' * 1000)",
            "other predictions than the baseline",
        ),
    ],
)
def test_a_notebook_that_fails_teams(grade, course, notebook, message):
    write(fields=f"notebook={notebook!r}")
    result = grade("check", "own")
    assert result.exit_code == 0 and message in result.output
    assert "warning" not in grade("check", "own", "--no-notebook").output


def test_the_checks_as_tests(course):
    from grader.testing import challenge_tests

    write(change="X[:, 2] = y")
    test = challenge_tests("own")
    test("own", "a fair pass mark")
    with pytest.raises(pytest.fail.Exception, match="A leak"):
        test("own", "no target among the columns")
