"""A release in memory, before it is checked and frozen."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .. import metrics
from ..course import data_files
from ..course.folder import Course
from ..course.release import Release
from ..handins.team_file import TEMPLATE
from ..model.challenge import Challenge
from ..model.dataset import Dataset
from ..model.handout import MANIFEST, QUIZ, Manifest
from ..model.results import MetricInfo
from ..model.schema import Schema
from ..model.settings import Rules
from ..quiz import FrozenQuiz, freeze_quiz
from ..registry import Registry, describe
from ..reports.readme import render_readme
from ..scoring.pass_mark import pass_mark
from ..scoring.scorer import Estimate, Scorer
from ..util import storage
from ..util.problems import GraderError
from ..util.seeds import Seeds
from .baseline import encode, predict_baseline, schema_of
from .notebook import starter_notebook

PUBLIC_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Draft:
    challenge: Challenge
    dataset: Dataset
    scorer: Scorer
    baseline_predictions: np.ndarray
    margin: float
    public_rows: np.ndarray | None
    quiz: FrozenQuiz | None
    manifest: Manifest
    files: dict[str, bytes]
    """The handout."""

    @property
    def schema(self) -> Schema:
        return self.scorer.schema

    @property
    def truth(self) -> np.ndarray:
        return self.scorer.truth

    @property
    def baseline(self) -> float:
        return self.manifest.baseline

    @property
    def pass_mark(self) -> float:
        return self.manifest.pass_mark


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
        return dataset.tidied()


def prepare(
    challenge: Challenge,
    seeds: Seeds,
    registry: Registry,
    *,
    rules: Rules | None = None,
    data: Path | None = None,
    live: bool = False,
    templates: Path | None = None,
) -> Draft:
    rules, metric, layout = rules or Rules(), challenge.metric, challenge.layout
    if live and not metric.per_row:
        raise GraderError(
            f"A live board needs a mean of per-row losses, and {metric.name} is none. Leave out --live."
        )
    dataset = load_data(challenge, seeds, data)
    if dataset.X_train is None:
        layout = replace(layout, train=None)
    with blame(challenge, "writing the data"):
        files = data_files.training_files(dataset, layout)
        files[layout.test] = data_files.test_file(dataset.X_test, dataset, layout)
    with blame(challenge, "the baseline"):
        predicted = predict_baseline(challenge, dataset)
        schema = schema_of(challenge, dataset, predicted, data_files.test_columns(dataset, layout))
        predicted = encode(predicted, schema, "the baseline")
    scored_rows, public_rows = _split_rows(dataset, seeds, live)
    with blame(challenge, "the metric"):
        scorer = Scorer(metric, schema, encode(dataset.y_test, schema, "y_test", truth=True), scored_rows)
        baseline = scorer.estimate(predicted)
    if not math.isfinite(baseline.score):
        raise GraderError(f"{metric.name} is undefined for the baseline. Is a class missing?")
    margin = _margin(challenge, rules, scorer, baseline)
    with blame(challenge, "the quiz"):
        quiz = freeze_quiz(challenge.quiz, seeds.child("quiz"), registry, templates)
    if quiz:
        files[QUIZ] = json.dumps(quiz.public, separators=(",", ":")).encode()
    with blame(challenge, "the notebook"):
        files["baseline.ipynb"] = starter_notebook(challenge, dataset.public(), schema).encode()
    files["sample_predictions.csv"] = data_files.sample_predictions(schema, dataset)
    files["team.toml"] = TEMPLATE.encode()
    manifest = Manifest(
        challenge=challenge.name,
        title=challenge.title or challenge.name,
        release=seeds.child(json.dumps([_checksums(files), margin, live])).secret.hex()[:12],
        metric=MetricInfo(metric.name, metric.higher_is_better, metric.description),
        builtin_metric=metrics.BUILT_IN.get(metric.name) is metric,
        baseline=baseline.score,
        pass_mark=pass_mark(baseline.score, margin, metric),
        live=live,
        layout=layout,
        schema=schema,
        require=rules.require,
        max_team_size=rules.max_team_size,
        score_from=rules.score_from,
        files=_checksums(files),
    )
    with blame(challenge, "the task page"):
        files["README.html"] = render_readme(challenge, dataset.public(), manifest, rules, templates).encode()
    manifest = replace(manifest, files=_checksums(files))
    files[MANIFEST] = storage.to_json(manifest)
    return Draft(challenge, dataset, scorer, predicted, margin, public_rows, quiz, manifest, files)


def next_draft(
    course: Course,
    name: str,
    registry: Registry,
    *,
    redraw: bool = False,
    data: Path | None = None,
    live: bool = False,
) -> tuple[Draft, Seeds, int]:
    """Prepare the draft that the course would release next, the same for `grade check` and `grade release`.

    Return it with its seeds and its draw of the data. A release in force hands down its draw and live board.
    """
    old = Release.open(course, name) if name in course.released() else None
    draw = (old.record.draw if old else 0) + redraw
    seeds = course.seeds.child(name).child(f"draw {draw}")
    draft = prepare(
        registry.challenge(name),
        seeds,
        registry,
        rules=course.rules(name),
        data=data,
        live=live or bool(old and old.handout.manifest.live),
        templates=course.root / "templates",
    )
    return draft, seeds, draw


def _margin(challenge: Challenge, rules: Rules, scorer: Scorer, baseline: Estimate) -> float:
    for chosen in rules.margin, challenge.margin:
        if chosen is not None:
            return chosen
    if baseline.standard_error is None:
        raise GraderError(
            f"{scorer.metric.name} has no standard error, so give the challenge a margin: by how much teams "
            f"must beat the baseline's {baseline.score:.4g}. Set `margin` in its file or in course.toml."
        )
    if scorer.schema.kind == "labels":
        # One mistake from perfect, a whole standard error would leave nobody able to pass.
        room = abs(scorer.score(scorer.truth) - baseline.score)
        if 0 < room < 1.05 * baseline.standard_error:
            return room / 2
    return baseline.standard_error


def _checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: storage.checksum(content) for name, content in sorted(files.items())}


def _split_rows(dataset: Dataset, seeds: Seeds, live: bool) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The rows that decide the result (None for all), and those of the live board."""
    count = len(dataset.X_test)
    if dataset.usage is None:
        public = seeds.rng("public rows").permutation(count) < round(PUBLIC_SHARE * count)
        return (~public, public) if live else (None, None)
    usage = np.char.lower(np.asarray(dataset.usage, dtype=str))
    if usage.shape != (count,) or not np.isin(usage, ["public", "private", "ignored"]).all():
        raise GraderError("The usage must be Public, Private or Ignored, once for each test row.")
    if not live:
        return usage != "ignored", None
    if not {"public", "private"} <= set(usage.tolist()):
        raise GraderError("A live board needs both Public and Private rows in the Usage column.")
    return usage == "private", usage == "public"
