import numpy as np

from grader import Dataset, Figure

from ..common import COLOURS, panels


def pictures(data: Dataset) -> list[Figure]:
    points = data.X_test.to_numpy()
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    figure, (spectrum, *views) = panels(1, 3, height=2.7)
    spectrum.bar(np.arange(len(lengths)) + 1, lengths**2 / np.sum(lengths**2), color=COLOURS[0])
    spectrum.set(xlabel="Principal component", ylabel="Share of variance")
    for panel, (across, up) in zip(views, [(0, 1), (1, 2)], strict=True):
        panel.scatter(*(left * lengths).T[[across, up]], s=3, linewidths=0, color=COLOURS[0])
        panel.set(xlabel=f"Component {across + 1}", ylabel=f"Component {up + 1}")
    return [Figure.plot(figure, "The principal components of the points")]
