"""Drawing a scale of points, with a team's place on it."""

from markupsafe import Markup

from ..model.results import Results
from ..points.scale import Scale
from ..render import number
from .scores import Scores

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 640, 44, 620, 26, 150
NAMES = {"pass_mark": "pass mark", "best": "class best"}


def draw_scale(results: Results, score: float | None, scores: Scores) -> Markup:
    """Return an SVG. The steps are evenly spaced, since their scores can lie too close for their labels."""
    scale = Scale(results.scale, scores.sign, results.interpolate)
    steps = [step for step in scale.steps if step.score is not None]
    if score is None or not steps or not scale.max:
        return Markup()
    gap = (RIGHT - LEFT) / (len(steps) + 0.2)
    places = [LEFT + gap * (0.7 + place) for place in range(len(steps))]

    def y(points: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * points / scale.max, 1)

    path, labels = f"M{LEFT} {BOTTOM}", []
    for x, step in zip(places, steps, strict=True):
        path += (
            f"L{x:.1f} {y(step.points)}"
            if scale.interpolate and step is not steps[0]
            else f"H{x:.1f}V{y(step.points)}"
        )
        labels.append(
            Markup(
                '<path class="guide" d="M{x:.1f} {y}V{low}"/>'
                '<text x="{x:.1f}" y="{above}" class="points">{points}</text>'
                '<text x="{x:.1f}" y="{first}">{score}</text><text x="{x:.1f}" y="{second}">{name}</text>'
            ).format(
                x=x,
                y=y(step.points),
                low=BOTTOM,
                above=y(step.points) - 9,
                first=BOTTOM + 18,
                second=BOTTOM + 34,
                points=number(step.points),
                score=scores.score(step.score),
                name=NAMES.get(step.name, step.name)[:16],
            )
        )
    x, points = LEFT + 0.35 * gap, scale.earn(score)[0]
    if (low := scale.highest_step(score)) is not None and low < len(steps):
        ends = [step.score or 0 for step in steps[low : low + 2]]
        is_between = len(ends) == 2 and ends[0] != ends[1]
        share = (score - ends[0]) / (ends[1] - ends[0]) if is_between else 0.25 * (score != ends[0])
        x = places[low] + gap * share
    return Markup(
        '<svg class="scale" viewBox="0 0 {} {}" role="img" aria-label="{}">'
        '<path class="guide" d="M{} {}H{}"/>{}'
        '<path d="{}H{}"/><circle cx="{:.1f}" cy="{}" r="6"/></svg>'
    ).format(
        *(WIDTH, BOTTOM + 42, f"Your score earns {number(round(points, 2))} of {number(scale.max)} points."),
        *(LEFT, BOTTOM, RIGHT, Markup().join(labels), path, RIGHT, x, y(points)),
    )
