"""A challenge that needs no Python: a TOML file that names its tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.challenge import Challenge
from ..model.dataset import Dataset
from ..model.metric import Metric
from ..model.schema import Label
from ..predictions.kinds import kind_for
from ..quiz import question_from
from ..util.problems import GraderError, did_you_mean
from ..util.seeds import Seeds
from .default_baselines import MODELS, DefaultBaseline
from .prediction_file import PredictionFile
from .table_metric import Metrics, find_also, find_metric
from .table_settings import TableSettings, read_settings

if TYPE_CHECKING:
    from .table_data import TableData


class Classes(Sequence[Label]):
    """The classes, read from the tables on first use, so that listing and grading need not open them."""

    def __init__(self, data: Callable[[], TableData]) -> None:
        self._data = data

    def __getitem__(self, index: Any) -> Any:
        return self._data().classes[index]

    def __len__(self) -> int:
        return len(self._data().classes)


@dataclass(frozen=True)
class LoadTables:
    """The `load` of a TOML challenge. A release knows it, and can split the table in the light of others."""

    data: Callable[[], TableData]

    def __call__(self, seeds: Seeds) -> Dataset:
        return self.data().dataset(seeds)


def load_table_challenge(path: Path, metrics: Metrics) -> Challenge:
    """Return the challenge that a TOML file describes. `metrics()` gives the known metrics by name."""
    settings = read_settings(path)
    quiz = [*settings.quiz, *map(question_from, settings.questions)]
    if not isinstance(settings, TableSettings):
        if not quiz:
            raise GraderError(
                f"{path.name} has neither data nor a quiz. Give it `data`, `quiz` or `questions`."
            )
        return Challenge(path.stem, quiz=quiz, title=settings.title, task=_text_or_file(settings.task, path))
    if settings.has_metric_file and not settings.predict:
        from .metric_trial import completed  # This loads pandas.

        settings = settings.model_copy(update=completed(settings, path.parent))
    metric = find_metric(settings, path.parent, metrics)

    @cache
    def data() -> TableData:
        from .table_data import TableData

        return TableData(settings, path.parent, kind_for(metric))

    classes = Classes(data) if kind_for(metric).has_classes else None
    return Challenge(
        path.stem,
        LoadTables(data),
        baseline_of(settings.baseline, settings, path.parent, metric, classes),
        metric,
        quiz,
        title=settings.title,
        task=_text_or_file(settings.task or _default_task(settings), path),
        classes=classes,
        margin=settings.margin,
        also=find_also(settings, metrics),
        fixed_data=bool(settings.time) or not settings.data,
        baselines={
            name: baseline_of(given, settings, path.parent, metric, classes)
            for name, given in settings.baselines.items()
        },
    )


def _text_or_file(task: str, path: Path) -> str | Path:
    return path.parent / task if task.endswith(".md") and "\n" not in task else task


def _default_task(settings: TableSettings) -> str:
    targets = ", ".join(f"`{target}`" for target in settings.target)
    learning = ", learning from `train.csv`" if settings.data or settings.train else ""
    files = " Each row gives the path of its file." if settings.file_column else ""
    return f"Predict {targets} for every row of `test.csv`{learning}.{files}"


def baseline_of(
    given: str, settings: TableSettings, folder: Path, metric: Metric, classes: Sequence[Label] | None
) -> Any:
    """Return the baseline that a model's name or a file's path stands for."""
    if given not in MODELS:
        if not Path(given).suffix:
            hint = did_you_mean(given, MODELS)
            raise GraderError(f"The baseline '{given}' is neither a model nor a file. {hint}")
        return PredictionFile(folder / given, kind_for(metric, len(settings.target) > 1), classes, settings)
    return DefaultBaseline(given, metric, classes, settings.time)
