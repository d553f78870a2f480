"""A few of the training rows' pictures, for the handout's README."""

from collections import defaultdict
from itertools import chain, islice, zip_longest

import numpy as np

from ..model.data_folder import PICTURES
from ..model.dataset import Dataset
from ..model.exhibits import Figure
from ..util.text import shorten

SHOWN = 12


def sample_pictures(dataset: Dataset) -> list[Figure]:
    """Return pictures from the first training rows with their labels, of as many classes as can be."""
    if not dataset.folder or not dataset.folder.train:
        return []
    paths, tested = dataset.folder.train, set(dataset.folder.test)
    labels = [""] * len(paths) if dataset.y_train is None else np.asarray(dataset.y_train).tolist()
    by_label: dict[str, list[str]] = defaultdict(list)
    for path, label in zip(paths[: 1000 * SHOWN], labels, strict=False):
        if path.lower().endswith(PICTURES) and path not in tested:
            by_label[_caption(label, dataset.targets)].append(path)
    turns = zip_longest(*([(label, path) for path in found] for label, found in by_label.items()))
    figures = (
        Figure.picture(dataset.folder.files[path].source, label)
        for label, path in islice(filter(None, chain.from_iterable(turns)), 2 * SHOWN)
    )
    return sorted(islice(filter(None, figures), SHOWN), key=lambda figure: figure.title)


def _caption(label: object, targets: tuple[str, ...]) -> str:
    if not isinstance(label, list):
        return shorten(f"{label:.4g}" if isinstance(label, float) else str(label), 60)
    if targets and set(label) <= {0, 1}:
        return shorten(", ".join(name for name, yes in zip(targets, label, strict=True) if yes) or "none", 60)
    return shorten(", ".join(_caption(each, ()) for each in label), 60)
