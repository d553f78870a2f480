"""Jobs of any launcher, through the executor and the cache."""

from dataclasses import replace

import pytest

from grader.registry import Registry
from grader.runs.dispatcher import Dispatcher
from grader.runs.job import Folder, Job, Program
from grader.runs.traces import Traces

pytestmark = pytest.mark.usefixtures("bubblewrap")


def test_an_answer_outlasts_a_timeout_and_is_kept(team):
    team.set(time_limit=0.5)
    cells = (1, "1 / 0"), (2, "open('../.answer', 'wb', 0).write(b'\\xff')"), (3, "while True: pass")
    job = Job("a", Folder(), (Program("a.py", cells, tolerated=(1,)),))
    traces = Traces(team.course, "toy", Folder())
    with Dispatcher(team.course, "toy", Registry(team.course.root)) as dispatcher:
        trace = traces.run([job], dispatcher, "Running")["a"]
    assert trace.answer == b"\xff"
    assert trace.stopped == "time"
    assert trace.place == "a.py, cell 3"
    assert traces.stored([job]) == {"a": trace}
    assert traces.stored([job], "another Python") == {}
    assert traces.stored([replace(job, steps=(replace(job.steps[0], arguments=1),))]) == {}
    assert Traces(team.course, "toy", Folder.of({"cases.json": b"1"})).stored([job]) == {}
