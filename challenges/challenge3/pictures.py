import numpy as np

from grader import Dataset, Figure

from ..common import panels
from .faces import MOODS

PALETTE = ("#ffffff", "#ffd43b", "#212529")


def draw_face(face: np.ndarray) -> Figure:
    return Figure.pixels(face, PALETTE)


def pictures(data: Dataset) -> list[Figure]:
    from matplotlib.colors import ListedColormap

    figure, axes = panels(
        len(MOODS), 7, height=3.3, subplot_kw={"xticks": [], "yticks": [], "frame_on": False}
    )
    for label, row in enumerate(axes.reshape(len(MOODS), -1)):
        row[0].set_ylabel(f"{label}: {MOODS[label]}")
        for panel, face in zip(row, data.X_train[data.y_train == label], strict=False):
            panel.imshow(face, cmap=ListedColormap(PALETTE), vmin=0, vmax=2, interpolation="nearest")
    return [Figure.plot(figure, "The first training faces of each mood")]
