"""The order of a handout's columns, on which teams' code may count."""

import csv
from dataclasses import replace

from ..course.release import Release
from ..model.dataset import Dataset
from ..model.schema import Schema
from ..util.problems import Problem
from ..util.text import first_few, quote


def ordered_like(dataset: Dataset, release: Release) -> Dataset:
    """Keep the release's order of the columns in each file that still has the same ones."""
    test = release.schema.test_columns
    if set(test) == set(dataset.X_test.columns):
        dataset = replace(dataset, test_header=test)
    if (
        dataset.X_train is not None
        and (name := release.handout.manifest.layout.train)
        and name.endswith(".csv")
    ):
        with (release.handout.folder / name).open(encoding="utf-8", newline="") as file:
            train = tuple(next(csv.reader(file)))
        if set(train) == {*dataset.X_train.columns, *(dataset.targets or [dataset.target])}:
            dataset = replace(dataset, train_header=train)
    return dataset


def reordered_targets(schema: Schema, release: Release) -> list[Problem]:
    """Refuse the release's targets in another order, in which files without a header would be misread."""
    earlier = release.schema.targets
    if schema.targets == earlier or set(schema.targets) != set(earlier):
        return []
    message = "The targets are in another order than in the handout, which files without a header follow."
    return [Problem("error", message, f"List them as before: {first_few([*map(quote, earlier)], 20)}.")]
