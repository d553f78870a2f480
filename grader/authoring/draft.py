"""A release in memory, before it is checked and frozen."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .. import metrics
from ..course import data_files
from ..course.release import Release
from ..handins.team_file import HOMEWORK_TEMPLATE, TEMPLATE
from ..metrics.kaggle.metric_file import files_of
from ..model.challenge import Challenge
from ..model.data_folder import INDEX, write_index
from ..model.dataset import Dataset
from ..model.handout import MANIFEST, NO_FILES, NO_ROWS, QUIZ, Counts, Manifest
from ..model.metric import Metric
from ..model.results import MetricInfo
from ..model.schema import Layout, Schema
from ..model.settings import Rules
from ..points.scheme import scheme_of
from ..predictions.kinds import Rankings
from ..quiz import FrozenQuiz, freeze_quiz, question_names
from ..quiz.sheets import editions
from ..registry import Registry, describe
from ..reports.readme import render_readme
from ..scoring.pass_mark import Figures, pass_mark
from ..scoring.scorer import Scorer
from ..util import storage
from ..util.arrays import pack
from ..util.problems import GraderError, count
from ..util.seeds import Seeds
from .attaching import among_files, attach_files
from .baseline import classes_of, encode, predict_baseline, predict_named, schema_of
from .default_baselines import with_recipes
from .default_baselines.recipe import Recipe
from .exercises import FrozenExercises, freeze_exercises
from .guessing import best_guess
from .metric_binding import with_solution
from .metric_fit import require_defined, require_fit
from .notebook import starter_notebook

PUBLIC_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class PredictionTask:
    """What a data set brings to a draft."""

    dataset: Dataset
    scorer: Scorer
    layout: Layout
    files: dict[str, bytes]
    """The handout's."""
    baseline_predictions: np.ndarray
    named_predictions: dict[str, np.ndarray]
    margin: float
    figures: Figures | None
    public_figures: Figures | None
    public_rows: np.ndarray | None

    @property
    def schema(self) -> Schema:
        return self.scorer.schema

    @property
    def truth(self) -> np.ndarray:
        return self.scorer.truth

    @property
    def baseline(self) -> float:
        assert self.figures
        return self.figures.baseline

    @property
    def pass_mark(self) -> float:
        assert self.figures
        return self.figures.pass_mark


@dataclass(frozen=True, eq=False)
class Draft(PredictionTask):
    challenge: Challenge
    quiz: FrozenQuiz | None
    exercises: FrozenExercises
    manifest: Manifest
    has_given_pass_mark: bool
    """Whether course.toml sets it, in place of the baseline and its margin."""


@contextmanager
def blame(challenge: Challenge, part: str) -> Iterator[None]:
    """Turn a plugin's exception into a GraderError that names the challenge and the part that failed."""
    try:
        yield
    except GraderError:
        raise
    except (Exception, SystemExit) as error:
        raise GraderError(f"In {challenge.name}, {part} failed: {describe(error)}") from error


def load_data(challenge: Challenge, seeds: Seeds, data: Path | None = None) -> Dataset:
    with blame(challenge, "loading the data"):
        if data is None:
            dataset = challenge.load(seeds)
        elif challenge.read:
            dataset = challenge.read(data, seeds)
        else:
            raise GraderError(f"{challenge.name} does not read data from a folder. Leave out --data.")
        if not isinstance(dataset, Dataset):
            raise TypeError(f"it returned a {type(dataset).__name__}, not a Dataset")
        return attach_files(dataset.tidied(), seeds)


def prepare(
    challenge: Challenge,
    seeds: Seeds,
    registry: Registry,
    *,
    rules: Rules | None = None,
    data: Path | None = None,
    live: bool = False,
    templates: Path | None = None,
    slip_days: int = 0,
    earlier: Release | None = None,
) -> Draft:
    rules = rules or Rules()
    dataset = load_data(challenge, seeds, data)
    with blame(challenge, "the baseline"):
        challenge = with_recipes(challenge, dataset)
    task = (_prediction_task if challenge.has_data else _no_task)(
        challenge, seeds, rules, dataset, live, earlier
    )
    files = dict(task.files)
    with blame(challenge, "the quiz"):
        quiz = freeze_quiz(challenge.quiz, seeds.child("quiz"), registry, templates, _quiz_so_far(earlier))
    if quiz:
        files[QUIZ] = json.dumps(quiz.public, separators=(",", ":")).encode()
    with blame(challenge, "the exercises"):
        exercises = freeze_exercises(challenge, seeds.child("exercises"))
    files |= exercises.handout
    files["team.toml"] = (TEMPLATE if challenge.has_data else HOMEWORK_TEMPLATE).encode()
    # The id covers all that a result depends on, so that no result outlives a corrected label or key.
    hidden = [
        pack(each)
        for each in (task.truth, task.baseline_predictions, task.scorer.rows, task.public_rows)
        if each is not None
    ]
    basis = [
        _checksums(files),
        [
            *map(
                storage.checksum,
                [*hidden, *files_of(task.scorer.metric).values(), *exercises.private.values()],
            )
        ],
        quiz and quiz.keys,
        challenge.metric.name,
        task.schema,
        task.figures,
    ]
    manifest = Manifest(
        challenge=challenge.name,
        title=challenge.title or challenge.name,
        release=seeds.child(storage.to_json(basis).decode()).secret.hex()[:12],
        live=live,
        layout=task.layout,
        schema=task.schema,
        require=rules.require,
        max_team_size=rules.max_team_size,
        score_from=rules.score_from,
        files=_checksums(files),
        deadline=rules.deadline,
        counts=_counts(live, earlier),
        exercises=exercises.infos,
        data_folder=task.dataset.folder.summary if task.dataset.folder else None,
        file_column=task.dataset.file_column,
    )
    manifest = _with_figures(manifest, task, challenge)
    questions = question_names(quiz.public) if quiz else []
    scheme = scheme_of(rules, manifest, questions, task.public_figures, registry, slip_days)
    with (
        blame(challenge, "the task page"),
        among_files(task.dataset) if challenge.pictures else nullcontext(),
    ):
        files["README.html"] = render_readme(
            challenge, task.dataset.public(), manifest, scheme, templates
        ).encode()
    manifest = replace(manifest, files=_checksums(files))
    files[MANIFEST] = storage.to_json(manifest)
    return Draft(
        **vars(replace(task, files=files)),
        challenge=challenge,
        quiz=quiz,
        exercises=exercises,
        manifest=manifest,
        has_given_pass_mark=rules.pass_mark is not None,
    )


def _prediction_task(
    challenge: Challenge, seeds: Seeds, rules: Rules, dataset: Dataset, live: bool, earlier: Release | None
) -> PredictionTask:
    layout = challenge.layout
    with blame(challenge, "the labels"):
        require_fit(challenge, dataset, classes_of(challenge, dataset))
    if dataset.X_train is None:
        layout = replace(layout, train=None)
    with blame(challenge, "writing the data"):
        files = data_files.training_files(dataset, layout)
        files[layout.test] = data_files.test_file(dataset.X_test, dataset, layout)
        if dataset.folder:
            files[INDEX] = write_index(dataset.folder.files)
    with blame(challenge, "the baseline"), among_files(dataset):
        predicted = predict_baseline(challenge, dataset)
        schema = schema_of(challenge, dataset, predicted, data_files.test_columns(dataset, layout))
        if dataset.folder and dataset.file_column and len(set(dataset.folder.test)) == schema.rows:
            schema = replace(schema, files=dataset.folder.test)
        predicted = encode(predicted, schema, "the baseline")
    named = {}
    for name in challenge.baselines:
        with blame(challenge, f"the baseline '{name}'"), among_files(dataset):
            named[name] = predict_named(challenge, name, dataset, schema)
    scored_rows, public_rows = _split_rows(dataset, seeds, live)
    with blame(challenge, "the metric"):
        metric = _metric_after(earlier, challenge.metric, files[layout.test])
        for each in predicted, *named.values():
            require_defined(metric, each, "a baseline's predictions", "Clip them.")
        scorer = Scorer(metric, schema, encode(dataset.y_test, schema, "y_test", truth=True), scored_rows)
        scorer = with_solution(scorer, dataset.solution, predicted)
        margin = _margin(challenge, rules, scorer, predicted, dataset, seeds)
        figures, public = _figures(scorer, predicted, named, margin, rules), None
        if live:
            public = _figures(replace(scorer, rows=public_rows), predicted, named, margin, rules)
    with blame(challenge, "the notebook"):
        files["baseline.ipynb"] = starter_notebook(challenge, dataset.public(), schema).encode()
    files["sample_predictions.csv"] = data_files.sample_predictions(schema, dataset)
    return PredictionTask(
        dataset, scorer, layout, files, predicted, named, margin, figures, public, public_rows
    )


def _no_task(
    challenge: Challenge, seeds: Seeds, rules: Rules, dataset: Dataset, live: bool, earlier: Release | None
) -> PredictionTask:
    """Return what homework has in place of a prediction task: no rows and no files."""
    if live:
        raise GraderError(f"{challenge.name} has no data set, and so no leaderboard. Leave out --live.")
    scorer = Scorer(challenge.metric, NO_ROWS, dataset.y_test)
    return PredictionTask(dataset, scorer, NO_FILES, {}, dataset.y_test, {}, 0, None, None, None)


def _with_figures(manifest: Manifest, task: PredictionTask, challenge: Challenge) -> Manifest:
    """Return the manifest with the task's metric, and the scores to beat."""
    metric, figures, public = task.scorer.metric, task.figures, task.public_figures
    if not figures:
        return manifest
    return replace(
        manifest,
        metric=MetricInfo(metric.name, metric.higher_is_better, metric.description),
        builtin_metric=metrics.built_in(metric.name) is challenge.metric,
        metric_edition=metric.edition,
        baseline=figures.baseline,
        pass_mark=figures.pass_mark,
        baselines=figures.baselines,
        public_baseline=public.baseline if public else None,
        public_pass_mark=public.pass_mark if public else None,
        public_baselines=public.baselines if public else {},
    )


def _quiz_so_far(earlier: Release | None) -> FrozenQuiz | None:
    """Return the quiz with all editions that teams may have, also if the release in force has fewer."""
    releases = [each for each in ([earlier, *earlier.others()] if earlier else ()) if each.handout.quiz]
    fullest = max(releases, key=lambda each: len(editions(each.handout.quiz)), default=None)
    return FrozenQuiz(fullest.handout.quiz, fullest.quiz_keys) if fullest else None


def _metric_after(earlier: Release | None, metric: Metric, test_file: bytes) -> Metric:
    """Return the metric to release. A correction keeps the formulas by which the teams are scored."""
    old = earlier.handout.manifest if earlier else None
    if (
        old
        and old.metric
        and (old.metric.name, old.test_checksum) == (metric.name, storage.checksum(test_file))
    ):
        return metrics.in_edition(metric, old.metric_edition)
    return metric


def _counts(live: bool, earlier: Release | None) -> Counts:
    """Return which attempt counts by default. Teams that have uploaded under one rule keep it."""
    if earlier and earlier.handout.manifest.live:
        return earlier.handout.manifest.counts
    return "chosen" if live else "last"


def _figures(
    scorer: Scorer, predicted: np.ndarray, named: dict[str, np.ndarray], margin: float, rules: Rules
) -> Figures:
    baseline = _defined_score(scorer, predicted, "the baseline")
    return Figures(
        baseline,
        pass_mark(baseline, margin, scorer.metric) if rules.pass_mark is None else rules.pass_mark,
        {name: _defined_score(scorer, each, f"the baseline '{name}'") for name, each in named.items()},
    )


def _defined_score(scorer: Scorer, predictions: np.ndarray, whose: str) -> float:
    if not math.isfinite(score := scorer.score(predictions)):
        rows = count(len(scorer.select(predictions)), "test row")
        raise GraderError(f"{scorer.metric.name} is undefined for {whose} on {rows}. Is a class missing?")
    return score


def _margin(
    challenge: Challenge, rules: Rules, scorer: Scorer, predicted: np.ndarray, dataset: Dataset, seeds: Seeds
) -> float:
    score = _defined_score(scorer, predicted, "the baseline")
    if rules.pass_mark is not None:
        return scorer.metric.sign * (rules.pass_mark - score)
    for chosen in rules.margin, challenge.margin:
        if chosen is not None:
            return chosen
    # The most popular items are one answer for all rows too.
    only_guesses = isinstance(challenge.reference, Recipe) and (
        not challenge.reference.learns or isinstance(scorer.kind, Rankings)
    )
    baseline = scorer.estimate(best_guess(scorer, dataset, predicted, seeds) if only_guesses else predicted)
    if baseline.standard_error is None:
        raise GraderError(
            f"{scorer.metric.name} has no standard error, so give the challenge a margin: by how much teams "
            f"must beat the baseline's {score:.4g}. Set `margin` in its file or in course.toml."
        )
    if only_guesses:
        return abs(baseline.score - score) + baseline.standard_error
    if not scorer.kind.has_fractions:
        # One mistake from perfect, a whole standard error would leave nobody able to pass.
        room = abs(scorer.score(scorer.truth) - baseline.score)
        if 0 < room < 1.05 * baseline.standard_error:
            return room / 2
    return baseline.standard_error


def _checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: storage.checksum(content) for name, content in sorted(files.items())}


def _split_rows(dataset: Dataset, seeds: Seeds, live: bool) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The rows that decide the result (None for all), and those of the live board."""
    rows = len(dataset.X_test)
    public = seeds.rng("public rows").permutation(rows) < round(PUBLIC_SHARE * rows)
    if dataset.usage is None:
        return (~public, public) if live else (None, None)
    usage = np.char.lower(np.asarray(dataset.usage, dtype=str))
    if usage.shape != (rows,) or not np.isin(usage, ["public", "private", "ignored", "scored"]).all():
        raise GraderError("The usage must be Public, Private or Ignored, once for each test row.")
    usage = np.where(usage == "scored", np.where(public, "public", "private"), usage)
    if not live:
        return usage != "ignored", None
    if not {"public", "private"} <= set(usage.tolist()):
        raise GraderError("A live board needs both Public and Private rows in the Usage column.")
    return usage == "private", usage == "public"
