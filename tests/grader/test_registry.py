import os

import pytest

from grader.model.commands import COMMANDS
from grader.registry import Registry

HEAD = "from grader import *\n"
OFFER = HEAD + "@hookimpl\ndef grader_challenges(): return [Challenge({!r}, None, None, metrics.mae)]"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import no_such_module", "no_such_module"),
        ("raise SystemExit", "SystemExit"),
        ("def (", "SyntaxError"),
        (HEAD + "@hookimpl\ndef grader_challenge(): return []", "grader_challenge"),
        ("def grader_challenges(): return []", "@hookimpl"),
        (HEAD + "@hookimpl\ndef grader_challenges(): return [1 / 0]", "bad.py, line 3"),
        (HEAD + "@hookimpl\ndef grader_challenges(): return ['toy']", "returned a str"),
        (OFFER.format("../x"), "cannot name"),
        (OFFER.format("init"), "is a command"),
        (OFFER.format("challenge1"), "Two challenges"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_work(toy, source, said):
    (toy.root / "challenges/bad.py").write_text(source, encoding="utf-8")
    registry = Registry(toy.root)
    challenges = registry.challenges()
    assert "toy" in challenges
    assert challenges["challenge1"].metric.name == "accuracy"
    (problem,) = registry.problems
    assert problem.location == "challenges/bad.py"
    assert said in problem.message


def test_a_change_that_keeps_the_size_and_the_time_of_a_plugin_is_seen(toy, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    plugin = toy.root / "challenges/own.py"
    for name in "one", "two":
        plugin.write_text(OFFER.format(name), encoding="utf-8")
        os.utime(plugin, (0, 0))
        assert name in Registry(toy.root).challenges()


def test_a_released_challenge_keeps_a_name_that_a_command_takes_later(classroom, grade, monkeypatch):
    monkeypatch.setitem(COMMANDS, "toy", "A later command.")
    classroom.write({"a.csv": classroom.predictions()})
    assert "toy" in Registry(classroom.root).challenges()
    assert "1 passed" in grade(":toy", "submissions").output


def test_a_name_offered_twice_is_refused(toy, grade):
    for file in "one.py", "two.py":
        (toy.root / "challenges" / file).write_text(OFFER.format("twin"), encoding="utf-8")
    result = grade("release", "twin")
    assert result.exit_code == 1
    assert "challenges/one.py and challenges/two.py" in result.output
