import numpy as np

from grader import Dataset, Figure, Table

from ..common import COLOURS, panels
from .stars import CLASSES, NO_PLANET

KEPLER_SHARE = 5 / 570


def pictures(data: Dataset) -> list[Figure]:
    figure, axes = panels(4, 2, height=5.5, sharex=True)
    for column, (label, name), colour in zip(
        axes.reshape(4, 2).T, CLASSES.items(), COLOURS[::5], strict=True
    ):
        column[0].set_title(f"{label}: {name}")
        column[-1].set_xlabel("Measurement")
        for panel, curve in zip(column, data.X_train.to_numpy()[data.y_train == label], strict=False):
            panel.plot(curve, color=colour, linewidth=0.4)
    figure.supylabel("Flux", fontsize="medium")
    return [Figure.plot(figure, "The first training stars of each class")]


def draw_curve(curve: np.ndarray) -> Figure:
    figure, (panel,) = panels(1, 1, height=1.5)
    figure.set_figwidth(3)
    panel.plot(np.asarray(curve, dtype=float), color=COLOURS[0], linewidth=0.3)
    panel.set_axis_off()
    return Figure.plot(figure, "")


def why_accuracy_misleads(truth: np.ndarray, predictions: np.ndarray) -> Table:
    planet = truth != NO_PLANET

    def column(claimed: np.ndarray) -> list[str | float]:
        found, cleared = np.mean(claimed[planet]), np.mean(~claimed[~planet])
        # All three scores are means of these two rates. They differ only in the planets' weight.
        scores = (share * found + (1 - share) * cleared for share in (planet.mean(), KEPLER_SHARE, 0.5))
        return [f"{claimed[planet].sum()} of {planet.sum()}", *(round(float(score), 4) for score in scores)]

    headings = ["Planets found", "Accuracy", "Accuracy if 5 stars in 570 had a planet", "Balanced accuracy"]
    return Table(
        "Why accuracy misleads",
        ["", "Predictions", "Never a planet"],
        list(zip(headings, column(predictions != NO_PLANET), column(np.zeros_like(planet)), strict=True)),
        note="The rarer planets are, the more accuracy rewards never looking for one. In Kepler's test set, "
        "5 stars in 570 have one. Balanced accuracy gives both classes the same weight.",
    )
