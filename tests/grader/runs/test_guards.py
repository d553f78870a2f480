import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import grader
from grader.cli.commands import doctor
from grader.runs import guards
from grader.runs.guards import GUARDS, Prober
from grader.runs.job import Trace

NOBODY = 65534


@pytest.mark.parametrize("title", GUARDS)
def test_guard_holds(runner, tmp_path, title):
    assert GUARDS[title](Prober.of(runner, [tmp_path]))


@pytest.mark.parametrize(
    "guard",
    [
        guards.hides_files,
        guards.keeps_python_read_only,
        guards.blocks_the_network,
        guards.hides_processes,
        guards.drops_privileges,
    ],
)
def test_guard_fails_without_the_sandbox(bubblewrap, tmp_path, guard):
    def run(code, limits):
        done = subprocess.run(
            [sys.executable, "-S", "-c", code], cwd=tmp_path, capture_output=True, check=True
        )
        return Trace(log=done.stdout.decode())

    assert not guard(Prober(run, [tmp_path]))


def test_doctor_tries_every_guard(bubblewrap, course, grade, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(doctor, "GUARDS", {"files": guards.hides_files, "broken": lambda prober: False})
    result = grade("doctor")
    assert result.exit_code == 1
    assert "ok    files" in result.output
    assert "FAIL  broken" in result.output
    assert not list(course.root.rglob(".grader-decoy-*"))


def test_doctor_says_how_to_get_a_sandbox(bubblewrap, course, grade, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = grade("doctor")
    assert result.exit_code == 1
    assert "apt install bubblewrap" in result.output


def test_guards_hold_for_an_ordinary_user(bubblewrap):
    if os.geteuid():
        pytest.skip("the other tests already run as an ordinary user")
    # Root's Python may lie in a closed folder, so the user gets a view of the machine in which it does not.
    needed = {Path(sys.prefix), Path(sys.base_prefix), Path(grader.__file__).parents[1]}
    closed = {folder for path in needed for folder in path.parents if not folder.stat().st_mode & 1}
    view = ["bwrap", "--dev-bind", "/", "/"]
    for folder in sorted(closed):
        view += ["--tmpfs", folder]
    for path in sorted(needed):
        view += [word for folder in reversed(path.parents[:-1]) for word in ("--dir", folder)]
        view += ["--ro-bind", path, path]
    become = f"import os, sys; os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY}); "
    become += "os.execv(sys.executable, [sys.executable, '-m', 'grader', 'doctor'])"
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        done = subprocess.run(
            [*view, "--bind", home, home, sys.executable, "-c", become],
            env={"HOME": home, "PATH": os.environ["PATH"]},
            cwd=home,
            capture_output=True,
            encoding="utf-8",
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("  ok  ") == len(GUARDS)
