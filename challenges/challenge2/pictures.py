from typing import Any

from grader import Dataset, Figure

from ..common import COLOURS, panels

BLUE, ORANGE, GREEN, _, SKY, RED = COLOURS
# Left, bottom, width and height.
ROOMS = {"Bedroom": (0, 0, 4, 6), "Kitchen": (4, 3, 7, 3), "Lounge": (4, 0, 7, 3)}
WINDOWS = ((2, 6), (6, 6), (9, 6), (8, 0))
RADIATORS = ((2, 5.4), (6, 5.4), (9, 5.4), (8, 0.6))
DOORS = ((4, 1.5, 90), (4, 4.5, 90), (9, 3, 0))


def pictures(data: Dataset) -> list[Figure]:
    figure, (panel,) = panels(1, 1, height=3.4)
    doors = data.X_train["Door 1"] + data.X_train["Door 2"]
    for count, name in enumerate(["Both bedroom doors shut", "One open", "Both open"]):
        outside, bed = data.X_train["Temperature Outside"][doors == count], data.y_train[doors == count]
        panel.scatter(outside, bed, s=9, color=(ORANGE, GREEN, BLUE)[count], label=name)
    panel.set(xlabel="Outside (°C)", ylabel="In bed (°C)")
    panel.legend(frameon=False)
    return [Figure.plot(_floor_plan(), "The flat"), Figure.plot(figure, "Two years of nights")]


def _floor_plan() -> Any:
    from matplotlib.patches import Rectangle

    figure, (panel,) = panels(1, 1, height=3.8)

    def label(x: float, y: float, text: str, colour: str, angle: int = 0) -> None:
        box = {"facecolor": "white", "edgecolor": colour, "linewidth": 2}
        panel.text(x, y, text, ha="center", va="center", rotation=angle, bbox=box, fontsize=9)

    for name, (left, bottom, width, height) in ROOMS.items():
        panel.add_patch(Rectangle((left, bottom), width, height, facecolor="#f6f2e9", edgecolor="#333", lw=3))
        panel.text(left + width / 2, bottom + height / 2, name, ha="center", va="center", fontsize=12)
    panel.add_patch(Rectangle((0.3, 0.3), 2.4, 1.4, facecolor="white", edgecolor="#777"))
    panel.text(1.5, 1, "Bed", ha="center", va="center")
    for number, (window, radiator) in enumerate(zip(WINDOWS, RADIATORS, strict=True), 1):
        label(*window, f"Window {number}", SKY)
        label(*radiator, f"Heat Control {number}", RED)
    for number, (x, y, angle) in enumerate(DOORS, 1):
        label(x, y, f"Door {number}", GREEN, angle)
    panel.set(xlim=(-0.3, 11.3), ylim=(-0.4, 6.4), aspect="equal")
    panel.set_axis_off()
    return figure
