"""The metrics that a TOML challenge names: built in, a plugin's, or a metric file."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ..metrics import NAMES, built_in, over_columns
from ..metrics.kaggle.metric_file import Form, MetricFile
from ..model.metric import Metric
from ..model.people import fold
from ..model.schema import Label
from ..predictions.kinds import Estimates, kind_for
from ..util.problems import GraderError, did_you_mean
from ..util.text import decode
from .metric_fit import in_order
from .table_settings import TableSettings

Metrics = Callable[[], Mapping[str, Metric]]


def find_metric(settings: TableSettings, folder: Path, metrics: Metrics) -> Metric:
    """Return the metric that decides. The settings of a metric file must be complete."""
    if settings.has_metric_file:
        assert settings.predict
        stem = Path(settings.metric).stem
        # Some rules go by the name of a built-in metric.
        name = f"own_{stem}" if built_in(stem) else stem
        has_estimates = settings.predict == "values" and len(settings.submission) > len(settings.target) == 1
        metric = read_metric_file(settings, folder).as_metric(
            name,
            not settings.lower_is_better if settings.higher_is_better is None else settings.higher_is_better,
            Estimates.name if has_estimates else settings.predict,
        )
    else:
        metric = _named(settings.metric, settings, metrics)
    kind_for(metric, several_targets=len(settings.target) > 1)
    for key in "positive", "classes":
        if getattr(settings, key) not in (None, ()) and not kind_for(metric).has_classes:
            raise GraderError(f"{metric.name} has no classes, and so takes no `{key}`. Leave it out.")
    return metric


def find_also(settings: TableSettings, metrics: Metrics) -> list[Metric]:
    return [_named(name, settings, metrics) for name in settings.also]


def classes_in_order(classes: list[Label], settings: TableSettings) -> tuple[Label, ...]:
    """Return the sorted classes in the order that the settings give, or that one of their metrics needs."""
    if not settings.classes:
        ordered = [
            metric for metric in map(built_in, [settings.metric, *settings.also]) if metric and metric.ordered
        ]
        return tuple(in_order(classes, ordered[0]) if ordered else classes)
    known = {fold(str(label)): label for label in classes}
    given = [known.get(fold(str(label))) for label in settings.classes]
    if None in given:
        wrong = str(settings.classes[given.index(None)])
        raise GraderError(f"There is no class '{wrong}'. {did_you_mean(wrong, map(str, classes))}")
    if faulty := [label for label in classes if given.count(label) != 1]:
        raise GraderError(f"The order of the classes must name '{faulty[0]}' once.")
    return tuple(sorted(classes, key=given.index))


def read_metric_file(settings: TableSettings, folder: Path) -> MetricFile:
    if not (path := folder / settings.metric).is_file():
        raise GraderError(f"The metric file {path} is missing. Correct its path, or restore it.")
    # As text, so that neither an editor's encoding nor its line ends matter.
    source = decode(path.read_bytes()).replace("\r\n", "\n").encode()
    return MetricFile(source, Form(path.name, settings.metric_options, settings.submission))


def _named(name: str, settings: TableSettings, metrics: Metrics) -> Metric:
    """Return the metric of this name. Plugins are asked only for one that is not built in."""
    if metric := built_in(name):
        return metric
    if name in (known := metrics()):
        metric = known[name]
        return over_columns(metric) if len(settings.target) > 1 and not metric.by_column else metric
    if faults := getattr(known, "faults", ()):
        raise GraderError("\n".join([f"The metric '{name}' could not be loaded.", *map(str, faults)]))
    raise GraderError(f"There is no metric '{name}'. {_hint(name, [*NAMES, *known])}")


def _hint(name: str, known: list[str]) -> str:
    if Path(name).suffix in (".py", ".ipynb"):
        return "A metric file is a .py file, and is given as the metric that decides."
    family = name.lower().rstrip("@k0123456789_ ")
    if f"{family}@K" in known:
        return f"Write how many items count, as in {family}@5."
    return did_you_mean(name.lower(), set(known))
