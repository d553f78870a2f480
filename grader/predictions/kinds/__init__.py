"""The kinds of prediction, a module for each."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, Self

from ...model.metric import Metric
from ...model.schema import Schema
from ...util.problems import GraderError, did_you_mean
from .base import Kind
from .estimates import Estimates
from .groups import Groups
from .labels import Labels
from .probabilities import Probabilities
from .rankings import Rankings
from .text import Text
from .values import Values
from .yes_no import YesNoLabels, YesNoProbabilities

BUILT_IN: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        Labels,
        Probabilities,
        Values,
        Groups,
        YesNoLabels,
        YesNoProbabilities,
        Rankings,
        Text,
        Estimates,
    )
}
_FOR_SEVERAL_TARGETS: dict[type[Kind], type[Kind]] = {Labels: YesNoLabels, Probabilities: YesNoProbabilities}


class _PluginKind(str):
    """The name of a plugin's kind, such as "text:boxes", with the way to its class. Only the name is stored.

    It starts with the kind that it extends, which reads the predictions where the plugin is not installed.
    """

    load: Callable[[], type[Kind]]

    def __new__(cls, name: str, load: Callable[[], type[Kind]]) -> Self:
        self = super().__new__(cls, name)
        self.load = cache(load)
        return self


def kind_of(schema: Schema) -> Kind:
    """Return the kind of prediction that the schema asks for."""
    if isinstance(schema.kind, _PluginKind):
        return schema.kind.load()(schema)
    return BUILT_IN[schema.kind.partition(":")[0]](schema)


def kind_for(metric: Metric, several_targets: bool = False) -> type[Kind]:
    """Return the kind of prediction that the metric scores, for one target or for several."""
    kind: Any = BUILT_IN.get(metric.takes) if isinstance(metric.takes, str) else metric.takes
    if not set(getattr(kind, "__mro__", ())) & set(BUILT_IN.values()):
        hint = did_you_mean(str(metric.takes), BUILT_IN)
        raise GraderError(f"The metric {metric.name} takes {metric.takes!r}, which is no kind. {hint}")
    if several_targets and not (kind := _FOR_SEVERAL_TARGETS.get(kind, kind)).may_have_several_targets:
        raise GraderError(f"{metric.name} scores one target, and several are named. Keep only one.")
    return kind


def name_of(kind: type[Kind]) -> str:
    """Return what `Schema.kind` holds for this kind."""
    base = built_in_name(kind)
    return base if kind is BUILT_IN[base] else _PluginKind(f"{base}:{kind.name}", lambda: kind)


def built_in_name(kind: type[Kind]) -> str:
    """Return the name of the built-in kind that this one is, or extends."""
    return next(name for each in kind.__mro__ for name, known in BUILT_IN.items() if each is known)


def plugin_name(schema: Schema) -> str:
    """Return the name that a plugin gave its kind, or nothing for a built-in one."""
    return schema.kind.partition(":")[2]


def needs_plugin(schema: Schema) -> bool:
    """Tell whether the kind is a plugin's, and has not been given to the schema."""
    return bool(plugin_name(schema)) and not isinstance(schema.kind, _PluginKind)


def with_plugin(schema: Schema, metric: Callable[[], Metric]) -> Schema:
    """Return the schema with the kind of a plugin's metric, which is loaded when it is first needed."""

    def load() -> type[Kind]:
        if name_of(kind := kind_for(metric(), bool(schema.targets))) != schema.kind:
            raise GraderError(
                f"The plugin's metric no longer takes '{plugin_name(schema)}'. Restore the plugin."
            )
        return kind

    return replace(schema, kind=_PluginKind(schema.kind, load)) if needs_plugin(schema) else schema
