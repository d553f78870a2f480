"""Re-runs a class: what is not in the cache goes to an executor, and each result is kept as it arrives."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..handins.gathering import Progress
from ..handins.work import Work
from ..hooks import Executor
from ..model.results import RunResult
from ..registry import Registry
from ..util.files import File
from ..util.problems import GraderError, Refusal, did_you_mean
from .cache import Cache
from .environment import python_of
from .fresh import FreshSample, judge_fresh
from .job import MB, Folder, Limits, Trace
from .plan import Plan, given_names, plan, prediction_file, starter_text
from .runner import Runner, fingerprint, inspect_worker
from .summary import summarise
from .verdict import Rerun, judge, not_decided, not_run


def cached(course: Course, release: Release, works: Sequence[Work]) -> dict[str, Rerun]:
    """The stored runs of code that has not changed, whatever was installed since. Nothing is started."""
    cache = Cache(course, release)
    if not cache.folder.is_dir():
        return {}
    return {work.key: found for work in works if (found := cache.load(cache.key(work)))}


def rerun(
    course: Course,
    release: Release,
    works: Sequence[Work],
    registry: Registry,
    *,
    fresh: bool = False,
    executor: str | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = lambda items, total, label: items,
    hidden: Iterable[Path] = (),
) -> dict[str, Rerun]:
    """A result for every team, by its key. Raises `GraderError` where no code can be run at all.

    The course, the home folder and `hidden` stay out of the sandbox even if they lie within Python.
    """
    executors, name = registry.executors(), executor or ("dask" if scheduler else "local")
    if name not in executors:
        raise GraderError(f"There is no executor '{name}'. {did_you_mean(name, executors)}")
    batch = _Batch(course, release, registry, executors[name], scheduler, workers, progress, hidden)
    keys = {work.key: batch.cache.key(work) for work in works}
    try:
        batch.run({keys[work.key]: work for work in works}, fresh)
    finally:
        batch.runner.close()
    return {team: batch.done[key] for team, key in keys.items()}


class _Batch:
    def __init__(
        self,
        course: Course,
        release: Release,
        registry: Registry,
        executor: Executor,
        scheduler: str | None,
        workers: int | None,
        progress: Progress,
        hidden: Iterable[Path],
    ) -> None:
        self.course, self.release, self.cache = course, release, Cache(course, release)
        self.executor, self.scheduler, self.progress = executor, scheduler, progress
        self.scorer = release.scorer(registry)
        self.done: dict[str, Rerun] = {}
        rules = course.rules(release.name)
        secrets = tuple(path.resolve() for path in (course.root, course.private, *hidden))
        runner = Runner(Folder(), Limits.of(rules), python_of(course.root, rules.python), secrets)
        self.runner = replace(runner, fingerprint=self._environment(runner))
        self.workers = workers or (1 if scheduler else _default_workers(runner.limits))

    def _environment(self, runner: Runner) -> str:
        """Return the fingerprint of the Python that runs the code: on a cluster, a worker's."""
        if not self.scheduler:
            return fingerprint(runner.python)
        asked = self.executor.map(inspect_worker, [runner], 1, self.scheduler)
        (answer,) = self.progress(asked, 1, "Waiting for a worker")
        if isinstance(answer, Exception):
            raise GraderError(f"The cluster's worker cannot run code. {answer}")
        return answer

    @cached_property
    def data(self) -> dict[str, File]:
        names = given_names(self.release.handout.manifest)
        return {name: File.of(name, self.release.read(f"handout/{name}")) for name in names}

    @cached_property
    def starter(self) -> str | None:
        return starter_text(self.release.handout)

    def run(self, works: dict[str, Work], fresh: bool) -> None:
        self.works = works
        for key in works:
            if found := self.cache.load(key, self.runner.fingerprint):
                self.done[key] = found
        if plans := self._plans(key for key in works if key not in self.done):
            self._execute(plans, self.data, "Running code", self._judge_first_run)
        due = [
            key
            for key, run in self.done.items()
            if run.predictions is not None and not run.result.fresh_outcome
        ]
        if fresh and due:
            self.sample = FreshSample.of(self.release, self.scorer, self.course.seeds)
            test = self.release.handout.manifest.layout.test
            data = self.data | {test: File.of(test, self.sample.test)}
            self._execute(self._plans(due), data, "Running code on fresh data", self._judge_fresh_run)

    def _plans(self, keys: Iterable[str]) -> dict[str, Plan]:
        plans = {}
        for key in keys:
            try:
                plans[key] = plan(key, self.works[key], self.release.handout.manifest, self.starter)
            except Refusal as refusal:
                self._keep(key, not_run(replace(refusal.problem, severity="note")))
            except Exception as error:  # One team never stops the batch.
                self._fail(key, repr(error))
        return plans

    def _execute(
        self,
        plans: dict[str, Plan],
        data: dict[str, File],
        label: str,
        conclude: Callable[[Plan, Trace], Rerun],
    ) -> None:
        runner = replace(self.runner, data=Folder(tuple(data.values())))
        if not self.scheduler:
            runner.sandbox()  # Without one, refuse at once.
        jobs = [each.job for each in plans.values()]
        waiting, errors = dict(plans), []
        finished = self.executor.map(runner, jobs, min(self.workers, len(jobs)), self.scheduler)
        for answer in self.progress(finished, len(jobs), label):
            # An executor that lost a job cannot say which one it was.
            key, trace = ("", answer) if isinstance(answer, Exception) else answer
            if isinstance(trace, Exception):
                errors.append(trace)
                continue
            try:
                self._keep(key, conclude(waiting.pop(key), trace))
            except Exception as error:
                self._fail(key, repr(error))
        for key in waiting:
            self._fail(key, errors[0] if errors else "The executor returned no result.")

    def _judge_first_run(self, plan: Plan, trace: Trace) -> Rerun:
        work = self.works[plan.job.id]
        summary = summarise(
            trace, self.runner.limits, self.release.schema, prediction_file(work), work.predictions
        )
        result = RunResult(
            summary.outcome, entry_point=plan.job.entry_point, problems=plan.problems, log=trace.log
        )
        return judge(summary, result, work.predictions, self.scorer)

    def _judge_fresh_run(self, plan: Plan, trace: Trace) -> Rerun:
        first = self.done[plan.job.id]
        summary = summarise(trace, self.runner.limits, self.release.schema, first.output)
        return judge_fresh(first, summary, self.works[plan.job.id].predictions, self.sample, self.scorer)

    def _keep(self, key: str, rerun: Rerun) -> None:
        self.cache.save(key, self.runner.fingerprint, rerun)
        self.done[key] = rerun

    def _fail(self, key: str, reason: object) -> None:
        """Record our own failure, but not in the cache. If only the fresh run failed, the first stands."""
        failed = not_decided(reason)
        if first := self.done.get(key):
            result = replace(first.result, fresh_outcome="not_run")
            failed = replace(first, result=result, attention=failed.attention)
        self.done[key] = failed


def _default_workers(limits: Limits) -> int:
    """Count one worker per processor, as far as the memory reaches if each takes what it may."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(len(os.sched_getaffinity(0)), memory // (limits.memory_mb * MB)))
