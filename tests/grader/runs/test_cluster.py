"""Re-runs through plugins/dask.py, with real worker processes on the loopback interface."""

import logging
import os
import pickle
import shutil
import signal
import socket

import pytest
from grader.plugins import dask

from grader import Executor, GraderError
from grader.registry import Registry

pytestmark = pytest.mark.usefixtures("bubblewrap")


def results(team, works, **options):
    shutil.rmtree(team.course.private / "runs", ignore_errors=True)
    return {key: (run.result, run.flags) for key, run in team.rerun(*works, **options).items()}


def test_dask_gives_the_same_results(team):
    works = [team.work("honest", team.HONEST), team.work("broken", "1 / 0")]
    local = results(team, works)
    assert results(team, works, executor="dask", workers=1) == local
    assert local["honest"][0].outcome == "reproduced"


def test_a_killed_worker_loses_nothing(team):
    from distributed import Client, LocalCluster

    killed = []

    def kill_a_busy_worker(answers, total, label):
        for answer in answers:
            busy = [worker for worker, jobs in client.processing().items() if jobs]
            if busy and not killed and total == len(works):
                killed.append(pids[busy[0]])
                os.kill(killed[0], signal.SIGKILL)
            yield answer

    works = [team.work(f"t{n}", f"import time; time.sleep(0.2)  # {n}\n{team.HONEST}") for n in range(5)]
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        pids = client.run(os.getpid)
        found = results(team, works, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
    assert killed
    assert [result.outcome for result, _ in found.values()] == ["reproduced"] * 5


def test_workers_get_no_label_and_no_secret(team, monkeypatch):
    sent = []

    def send(function, jobs, workers, scheduler):
        sent.append(pickle.dumps((function, jobs)))
        function, jobs = pickle.loads(sent[-1])
        return map(function, jobs)

    monkeypatch.setattr(Registry, "executors", lambda self: {"local": Executor("local", send)})
    assert team.rerun(team.work("a", team.HONEST), fresh=True)["a"].result.fresh_outcome == "reproduced"
    assert team.release.read("handout/train.csv") in sent[0]
    assert team.release.spare_test.read_bytes() not in sent[0]
    secret = (team.course.private / "secret").read_bytes()
    for hidden in team.release.truth.tobytes(), team.release.spare_truth.tobytes(), secret, b"Seeds":
        assert hidden not in b"".join(sent)


def test_a_silent_scheduler_is_named(team, monkeypatch):
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused, pytest.raises(GraderError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        team.rerun(team.work("a", team.HONEST), scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_scheduler_without_workers_is_named(team, monkeypatch, capsys):
    from distributed import LocalCluster

    monkeypatch.setattr(dask, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(dask, "MAX_IDLE_SECONDS", 0.2)
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(host="127.0.0.1", n_workers=0, silence_logs=logging.CRITICAL, **options) as cluster,
        pytest.raises(GraderError, match="has no worker"),
    ):
        team.rerun(team.work("a", team.HONEST), scheduler=cluster.scheduler_address)
    assert capsys.readouterr().err.count("Start one with `dask worker tcp://127.0.0.1") == 1
