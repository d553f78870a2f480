"""Re-runs a class: what is not in the cache goes to an executor, and each result is kept as it arrives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..course.folder import Course
from ..course.release import Release
from ..handins.work import Work
from ..model.results import RunResult
from ..registry import Registry
from ..util.files import File
from ..util.problems import Refusal
from .cache import Cache
from .dispatcher import Dispatcher
from .fresh import FreshSample, judge_fresh
from .job import Folder, Trace
from .plan import Plan, given_names, plan, prediction_file, starter_text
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
    **options: Any,
) -> dict[str, Rerun]:
    """Return a result for every team, by its key. The `options` are those of `Dispatcher`."""
    with Dispatcher(course, release.name, registry, **options) as dispatcher:
        batch = _Batch(course, release, registry, dispatcher)
        keys = {work.key: batch.cache.key(work) for work in works}
        batch.run({keys[work.key]: work for work in works}, fresh)
    return {team: batch.done[key] for team, key in keys.items()}


class _Batch:
    def __init__(self, course: Course, release: Release, registry: Registry, dispatcher: Dispatcher) -> None:
        self.course, self.release, self.cache = course, release, Cache(course, release)
        self.dispatcher, self.scorer = dispatcher, release.scorer(registry)
        self.done: dict[str, Rerun] = {}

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
            if found := self.cache.load(key, self.dispatcher.fingerprint):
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
        jobs = [each.job for each in plans.values()]
        for key, trace in self.dispatcher.run(jobs, Folder(tuple(data.values())), label):
            if isinstance(trace, Exception):
                self._fail(key, trace)
                continue
            try:
                self._keep(key, conclude(plans[key], trace))
            except Exception as error:
                self._fail(key, repr(error))

    def _judge_first_run(self, plan: Plan, trace: Trace) -> Rerun:
        work = self.works[plan.job.id]
        summary = summarise(
            trace, self.dispatcher.limits, self.release.schema, prediction_file(work), work.predictions
        )
        result = RunResult(
            summary.outcome, entry_point=plan.job.entry_point, problems=plan.problems, log=trace.log
        )
        return judge(summary, result, work.predictions, self.scorer)

    def _judge_fresh_run(self, plan: Plan, trace: Trace) -> Rerun:
        first = self.done[plan.job.id]
        summary = summarise(trace, self.dispatcher.limits, self.release.schema, first.output)
        return judge_fresh(first, summary, self.works[plan.job.id].predictions, self.sample, self.scorer)

    def _keep(self, key: str, rerun: Rerun) -> None:
        self.cache.save(key, self.dispatcher.fingerprint, rerun)
        self.done[key] = rerun

    def _fail(self, key: str, reason: object) -> None:
        """Record our own failure, but not in the cache. If only the fresh run failed, the first stands."""
        failed = not_decided(reason)
        if first := self.done.get(key):
            result = replace(first.result, fresh_outcome="not_run")
            failed = replace(first, result=result, attention=failed.attention)
        self.done[key] = failed
