"""A question's figure as inline SVG, which is sharp in print and follows the page's text colour."""

import math
from collections.abc import Iterator
from string import ascii_uppercase as LETTERS

from markupsafe import Markup

from .sheets import Frozen

SIZE, BORDER = 300, 32
COLOURS = {1: "#1c64c4", -1: "#c2410c", 0: "#6e7781"}


def figure_html(figure: Frozen) -> Markup:
    if "source" in figure:
        return Markup('<p><img src="{source}" alt="{title}"></p>').format(**figure)
    points = [(float(x), float(y)) for x, y in figure["points"]]
    graph = figure["edges"] is not None
    (left, right), (bottom, top) = (
        (min(axis), max(axis)) if graph else (math.floor(min(axis)) - 1, math.ceil(max(axis)) + 1)
        for axis in zip(*points, strict=True)
    )
    scale = SIZE / max(right - left, top - bottom, 1)
    width, height = (round(extent * scale + 2 * BORDER) for extent in (right - left, top - bottom))
    at: list[tuple[float, float]] = [
        (BORDER + (x - left) * scale, BORDER + (top - y) * scale) for x, y in points
    ]
    if graph:
        parts = [_line(*at[int(a)], *at[int(b)], 0.7) for a, b in figure["edges"]]
        parts += [_disc(x, y, 13, COLOURS[0], name) for (x, y), name in zip(at, LETTERS, strict=False)]
    else:
        parts = list(_grid(int(left), int(right), int(bottom), int(top), scale))
        for (x, y), name, sign in zip(at, LETTERS, figure["signs"] or [0] * len(at), strict=False):
            parts.append(_disc(x, y, 7 if sign else 4.5, COLOURS[sign], {1: "+", -1: "−", 0: ""}[sign]))
            parts.append(_text(x + 12, y - 11, name, 14))
    # Nothing but numbers and fixed letters goes into the markup.
    return Markup(
        f'<svg class="plot" role="img" aria-label="The {"graph" if graph else "points"} of the question" '
        f'viewBox="0 0 {width} {height}" width="{width}" height="{height}" text-anchor="middle" '
        f'font-family="sans-serif">{"".join(parts)}</svg>'
    )


def _grid(left: int, right: int, bottom: int, top: int, scale: float) -> Iterator[str]:
    step = math.ceil(max(right - left, top - bottom) / 16)
    far_x, far_y = BORDER + (right - left) * scale, BORDER + (top - bottom) * scale
    for value in range(left + -left % step, right + 1, step):
        x = BORDER + (value - left) * scale
        yield _line(x, BORDER, x, far_y, 0.13 if value else 0.5) + _text(x, far_y + 13, str(value), 11)
    for value in range(bottom + -bottom % step, top + 1, step):
        y = BORDER + (top - value) * scale
        yield _line(BORDER, y, far_x, y, 0.13 if value else 0.5) + _text(BORDER - 13, y, str(value), 11)


def _line(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="currentColor" opacity="{opacity}"/>'


def _disc(x: float, y: float, radius: float, colour: str, text: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}"/>' + _text(x, y, text, 14, "#fff")


def _text(x: float, y: float, text: str, size: int, colour: str = "currentColor") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" dy=".35em" font-size="{size}" fill="{colour}">{text}</text>'
