from itertools import combinations

from grader import Dataset, Figure

from ..common import COLOURS, panels


def pictures(data: Dataset) -> list[Figure]:
    figure, axes = panels(1, 3, height=2.8)
    for panel, (across, up) in zip(axes, combinations(data.X_test.columns, 2), strict=True):
        panel.scatter(data.X_test[across], data.X_test[up], s=2, linewidths=0, color=COLOURS[0])
        panel.set(xlabel=across, ylabel=up)
        panel.set_aspect("equal", adjustable="datalim")
    return [Figure.plot(figure, "The points, seen along each axis")]
