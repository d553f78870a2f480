import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from grader import GraderError, Refusal
from grader.runs import cached
from grader.runs.environment import Environment
from grader.runs.job import SandboxError
from grader.runs.runner import Runner

pytestmark = pytest.mark.usefixtures("bubblewrap")


@pytest.fixture
def started(monkeypatch):
    """The entry points of the jobs that are really run."""
    jobs, run = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda self, job: jobs.append(job.entry_point) or run(self, job))
    return jobs


def outcomes(found):
    return {key: rerun.result.outcome for key, rerun in found.items()}


def test_an_unruly_class(team):
    team.set(time_limit=1.5, memory_limit=300, disk_limit=8, process_limit=8)
    labels = team.release.folder / "truth.npy"
    daemon = "import os, time\nif not os.fork():\n os.setsid(); time.sleep(20); os._exit(0)\n"
    unruly = {
        "loop": ("timeout", "import time\nend = time.time() + 30\nwhile time.time() < end: pass"),
        "hog": ("memory", "import time\nheld = b'x' * 400_000_000\ntime.sleep(5)"),
        "giant": ("memory", "held = bytearray(3 * 2**30)"),
        "daemon": ("reproduced", daemon + team.HONEST),
        "reader": ("crashed", f"import numpy as np\nnp.savetxt('predictions.csv', np.load({str(labels)!r}))"),
        "link": ("no_output", f"import os\nos.symlink({str(labels)!r}, 'predictions.csv')"),
        "quitter": ("no_output", "import os\nos._exit(0)"),
        "failing exit": ("crashed", team.HONEST + "exit(3)"),
        "signal": ("crashed", "import os\nos.abort()"),
        "disk": ("crashed", "open('big.bin', 'wb').write(bytes(20 * 2**20))"),
        "threads": ("crashed", "import threading, time\nfor _ in range(12): threading.Timer(5, int).start()"),
        "copier": ("crashed", "import shutil\nshutil.copy('backup.txt', 'predictions.csv')"),
    }  # fmt: skip
    backup = {"backup.txt": "\n".join(map(str, team.honest))}
    works = [team.work(key, {"main.py": code} | backup) for key, (_, code) in unruly.items()]
    found = team.rerun(*works, team.work("honest", team.HONEST), team.work("no code", {"model.jl": "1"}))
    expected = {key: outcome for key, (outcome, _) in unruly.items()}
    assert outcomes(found) == expected | {"honest": "reproduced", "no code": "not_run"}
    assert np.array_equal(found["honest"].predictions, team.honest)
    assert found["honest"].result.score == np.mean(team.honest == team.release.truth)
    assert [key for key, run in found.items() if run.predictions is not None] == ["daemon", "honest"]
    assert not any(run.undecided for run in found.values())
    for key, words in {
        "link": "is a link",
        "disk": "8 MB",
        "threads": "8 processes",
        "loop": "1.5 s",
    }.items():
        assert words in found[key].result.problems[0].message


def test_chance_is_told_from_other_work(team):
    noisy = team.honest.copy()
    noisy[np.argsort(np.abs(team.X[:, 0] + 0.8 * team.X[:, 1]))[:6]] ^= 1
    found = team.rerun(
        team.work("unseeded", team.HONEST, noisy),
        team.work("corrected by hand", team.HONEST.replace("0.8", "0.6"), np.array(team.release.truth)),
        team.work("other model", team.HONEST, (team.X[:, 0] > 0).astype(np.int64)),
        team.work("code alone", team.HONEST, None),
    )
    assert list(outcomes(found).values()) == ["reproduced", "differs", "differs", "reproduced"]
    assert "in 6 of 400 rows" in found["unseeded"].result.problems[0].message


def test_with_code_alone_an_unreadable_table_stays_unless_it_is_meant_as_predictions(team):
    code = "import os\nprint(os.path.exists('weights.csv'), os.path.exists('pred.csv'))\n" + team.HONEST
    works = [
        replace(team.work(name, {"main.py": code, name: "1,0.8"}, None), prediction_file=name)
        for name in ("weights.csv", "pred.csv")
    ]
    found = team.rerun(*works)
    assert [run.result.log for run in found.values()] == ["True False\n", "False False\n"]
    assert set(outcomes(found).values()) == {"reproduced"}


def test_unchanged_work_is_not_run_again(team, started):
    works = [team.work(name, {f"{name}.py": team.HONEST, "weights.txt": "1"}) for name in "ab"]
    first = team.rerun(*works)
    again = team.rerun(*works)
    assert sorted(started) == ["a.py", "b.py"]
    assert again["a"].result == first["a"].result
    assert np.array_equal(again["a"].predictions, team.honest)
    changed = team.work("b", {"b.py": team.HONEST, "weights.txt": "2"})
    kept = cached(team.course, team.release, [works[0], changed])
    assert outcomes(kept) == {"a": "reproduced"}
    team.rerun(works[0], changed)
    assert started[2:] == ["b.py"]


@pytest.mark.parametrize("change", ["limit", "environment", "predictions", "damage", "format"])
def test_what_else_runs_it_again(team, started, monkeypatch, change):
    work = team.work("a", "print(1)")
    team.rerun(work)
    (record,) = (team.course.private / "runs/toy").iterdir()
    if change == "limit":
        team.set(time_limit=50)
    elif change == "environment":
        monkeypatch.setattr("grader.runs.environment.Environment.fingerprint", lambda self: "upgraded")
    elif change == "predictions":
        work = replace(work, predictions=1 - team.honest)
    else:
        newer = json.dumps(json.loads(record.read_bytes()) | {"format": 2})
        record.write_text(newer if change == "format" else newer[:40], encoding="utf-8")
    assert outcomes(team.rerun(work)) == {"a": "no_output"}
    assert len(started) == 2


def test_an_interrupted_run_resumes(team, started):
    def stop_after_one(items, total, label):
        yield next(iter(items))
        raise KeyboardInterrupt

    works = [team.work("a", {"a.py": "pass"}), team.work("b", {"b.py": "import time; time.sleep(0.3)"})]
    with pytest.raises(KeyboardInterrupt):
        team.rerun(*works, workers=1, progress=stop_after_one)
    assert outcomes(team.rerun(*works)) == {"a": "no_output", "b": "no_output"}
    assert started.count("a.py") == 1


def test_a_failing_sandbox_is_not_cached_or_blamed(team, monkeypatch):
    def fail(self, job):
        raise SandboxError("Out of namespaces.")

    with monkeypatch.context() as patch:
        patch.setattr(Runner, "run", fail)
        failed = team.rerun(team.work("a", team.HONEST))["a"]
    assert (failed.result.outcome, failed.undecided) == ("not_run", True)
    assert "Out of namespaces" in failed.attention[0].message
    assert [problem.severity for problem in failed.result.problems] == ["note"]
    assert outcomes(team.rerun(team.work("a", team.HONEST))) == {"a": "reproduced"}


def test_without_a_sandbox_nothing_runs(team, monkeypatch, tmp_path):
    work = team.work("a", f"import os; os.close(os.open({str(tmp_path / 'ran')!r}, os.O_CREAT))")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GraderError, match="apt install bubblewrap"):
        team.rerun(work)
    with monkeypatch.context() as patch, pytest.raises(GraderError, match="WSL2"):
        patch.setattr(sys, "platform", "win32")
        team.rerun(work)
    assert not (tmp_path / "ran").exists()


def test_wrong_settings_are_named(team):
    with pytest.raises(GraderError, match="Did you mean 'dask'"):
        team.rerun(executor="dsak")
    team.set(python="no-such-env/bin/python")
    with pytest.raises(GraderError, match="does not start as Python"):
        team.rerun(team.work("a", team.HONEST))


def test_from_the_command_line(team, grade):
    folder = team.course.root / "submissions/herons"
    folder.mkdir(parents=True)
    (folder / "model.py").write_text(team.HONEST, encoding="utf-8")
    np.savetxt(folder / "predictions.csv", team.honest)
    assert grade("toy", "submissions", "--run", "--fresh").exit_code == 0
    (herons,) = team.course.results("toy").teams
    assert (herons.run.outcome, herons.run.fresh_outcome, herons.run.score) == (
        "reproduced",
        "reproduced",
        herons.score,
    )
    again = """
import sys
from grader.cli import main
main(["toy", "--run", "--fresh"], standalone_mode=False)
assert not {"grader.runs.sandbox", "pandas", "sklearn", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", again], check=True, capture_output=True)
    assert grade("toy").exit_code == 0
    assert team.course.results("toy").teams[0].run == herons.run


def hand_in(team, name, files):
    for path, text in files.items():
        file = team.course.root / "submissions" / name / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def test_a_missing_tool_is_one_error_and_no_crash(team, grade, notebook, monkeypatch):
    real = Environment.of
    monkeypatch.setattr(Environment, "of", lambda python: replace(real(python), has_ipython=False, r=None))
    team.set(score_from="code")
    for name in "ab":
        hand_in(team, f"book {name}", {f"{name}.ipynb": notebook(team.HONEST)})
        hand_in(team, f"r {name}", {f"{name}.R": "1"})
    hand_in(team, "script", {"a.py": team.HONEST})
    grade("toy", "submissions")
    assert {each.status for each in team.course.results("toy").teams} == {"held"}
    grade("toy", "--run")
    results = team.course.results("toy")
    lacking = [problem.message.split(",")[0] for problem in results.attention if problem.severity == "error"]
    assert sorted(lacking) == ["Notebooks need IPython", "R programs need Rscript"]
    ends = [(each.status, each.run.outcome) for each in results.teams]
    assert ends == [("passed", "reproduced")] + 4 * [("held", "not_run")]


def test_a_team_names_its_program(team, grade):
    programs = {"main.py": team.HONEST + "# Ours", "src/try.py": team.HONEST}
    hand_in(team, "named", programs | {"team.toml": r'run = "SRC\try.py"'})
    hand_in(team, "typo", programs | {"team.toml": 'run = "tyr.py"'})
    grade("toy", "submissions", "--run")
    runs = {each.team: each.run for each in team.course.results("toy").teams}
    assert runs["named"].entry_point == "src/try.py"
    assert runs["named"].problems == ()
    assert runs["typo"].entry_point == "main.py"
    assert runs["typo"].problems[0].hint == "Did you mean 'try.py'?"


def test_too_old_a_bubblewrap_is_named(team, monkeypatch, tmp_path):
    old = tmp_path / "bwrap"
    old.write_text("#!/bin/sh\necho 'bwrap: Unknown option --disable-userns' >&2", encoding="utf-8")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GraderError, match="conda-forge bubblewrap"):
        team.rerun(team.work("a", team.HONEST))


def test_a_python_without_process_descriptors(team, monkeypatch):
    monkeypatch.delattr("os.pidfd_open", raising=False)
    monkeypatch.delattr("signal.pidfd_send_signal", raising=False)
    assert outcomes(team.rerun(team.work("a", team.HONEST))) == {"a": "reproduced"}


def test_a_metrics_objection_is_the_teams_to_mend(team, monkeypatch):
    def refuse(self, predictions):
        raise Refusal("Each row needs a box.")

    monkeypatch.setattr("grader.scoring.scorer.Scorer.score", refuse)
    found = team.rerun(team.work("a", team.HONEST, None))["a"]
    assert found.result.outcome == "no_output"
    assert found.result.problems[0].message == "Each row needs a box."
    assert not found.undecided
