"""Which program is started, and which of its outputs is read."""

import numpy as np
import pytest

from grader import File, Refusal, Schema
from grader.runs.job import Trace
from grader.runs.log import Log
from grader.runs.outputs import find_output, same
from grader.runs.program_files import read_program
from grader.runs.programs import Outline, choose_steps

SAVES = "np.savetxt('predictions.csv', y)"
STARTER = f"y = baseline()\n{SAVES}"
SCHEMA = Schema("labels", 4, classes=(0, 1))
ONE, OTHER, SHORT = b"0\n1\n1\n0\n", b"1\n1\n0\n0\n", b"0\n1\n"


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        ({"explore.py": "plt.show()", "z.py": SAVES}, ["z.py"]),
        ({"io_tools.py": SAVES, "z.py": "from io_tools import save"}, ["z.py"]),
        ({"lib/tools.py": SAVES, "z.py": "from lib import (\n    tools,\n)"}, ["z.py"]),
        ({"a.py": "import z", "z.py": f"if __name__ == '__main__':\n    {SAVES}"}, ["z.py"]),
        ({"a.py": "d.to_csv('scores.csv')", "z.py": SAVES}, ["z.py"]),
        ({"a.py": f"# {SAVES}", "z.py": "save(y).to_csv(name)"}, ["z.py"]),
        ({"a.py": SAVES, "main.py": "run()"}, ["main.py"]),
        ({"a.py": SAVES, "final_model.py": SAVES}, ["final_model.py"]),
        ({"knn.py": SAVES, "main.py": "print_hi('PyCharm')"}, ["knn.py"]),
        ({"v2.py": SAVES, "v10.py": SAVES, "v11_old.py": SAVES, "a.py": SAVES}, ["v10.py"]),
        ({"bold.py": SAVES, "bold - Copy (2).py": SAVES}, ["bold.py"]),
        ({"old/a.py": SAVES, "z.py": SAVES}, ["z.py"]),
        ({"baseline.py": STARTER, "z.py": "save(y)"}, ["z.py"]),
        ({"baseline.py": STARTER}, ["baseline.py"]),
        ({"fit.py": "dump(m, open('m.pkl', 'wb'))", "z.py": f"load('m.pkl')\n{SAVES}"}, ["fit.py", "z.py"]),
        ({"fit.py": "np.save('given.npy', w)", "z.py": f"np.load('given.npy')\n{SAVES}"}, ["z.py"]),
    ],
)
def test_entry_point(files, steps):
    outlines = [Outline(read_program(File.of(path, text.encode()))) for path, text in files.items()]
    for order in outlines, outlines[::-1]:
        chosen, _ = choose_steps(order, STARTER, "predictions.csv", {"given.npy"})
        assert [str(outline.path) for outline in chosen] == steps


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_code_as_windows_saves_it(encoding):
    program = read_program(File.of("a.py", "# Größe\r\nx = 1\r\n".encode(encoding)))
    assert program.cells == ((0, "# Größe\nx = 1\n"),)


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b'{"cells": [1]}', b"[" * 100_000], ids=range(5))
def test_a_broken_notebook_is_named(content):
    with pytest.raises(Refusal, match="not a notebook"):
        read_program(File.of("a.ipynb", content))


@pytest.mark.parametrize(
    ("outputs", "chosen"),
    [
        ({"anything": ONE, "notes.txt": b"done"}, "anything"),
        ({"a.csv": OTHER, "ours.csv": ONE}, "ours.csv"),
        ({"a.csv": OTHER, "out/Predictions.txt": ONE}, "out/Predictions.txt"),
        ({"a.csv": OTHER, "y_pred.csv": ONE}, "y_pred.csv"),
        ({"a.csv": ONE, "b.csv": ONE}, "a.csv"),
        ({"a.csv": ONE, "cv_results.csv": SHORT}, "a.csv"),
    ],
)
def test_output(outputs, chosen):
    assert find_output(Trace(outputs=outputs), SCHEMA, "ours.csv").path == chosen


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        ({}, "without writing"),
        ({"a.csv": ONE, "b.csv": OTHER}, "several files"),
        ({"a.csv": ONE, "ours.csv": SHORT}, "ours.csv"),
        ({"a.csv": SHORT}, "a.csv"),
    ],
)
def test_no_output_is_guessed(outputs, words):
    with pytest.raises(Refusal, match=words):
        find_output(Trace(outputs=outputs), SCHEMA, "ours.csv")


def test_the_output_that_was_handed_in_is_recognised():
    trace = Trace(outputs={"a.csv": ONE, "b.csv": OTHER})
    assert find_output(trace, SCHEMA, "ours.csv", np.array([1, 1, 0, 0])).path == "b.csv"


def test_rounding_is_no_difference_at_any_scale():
    values = np.random.default_rng(0).normal(size=100)
    assert same(values.round(6), values)
    assert not same(values * 1e-9, values[::-1] * 1e-9)


def test_the_log_keeps_both_ends_as_plain_text():
    log = Log(1)
    for chunk in b"\x1b[31mfirst\x00\r\n", b"x" * 5000, b"\xfflast":
        log.add(chunk)
    assert log.text().startswith("first\n")
    assert log.text().endswith("\ufffdlast")
    assert "[4,018 bytes left out]" in log.text()
