"""Self-contained HTML pages from the built-in templates, or from a course's overrides of them."""

from __future__ import annotations

import html
import math
import re
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

from .model.exhibits import Table
from .util.problems import GraderError

if TYPE_CHECKING:
    import jinja2
    from markdown_it import MarkdownIt

FUNCTIONS = ("ln", "log", "exp", "sin", "cos", "tan", "tanh", "dim")


def render(template: str, /, overrides: Path | None = None, **values: Any) -> str:
    """Fill a template. A file in `overrides` replaces the built-in one, or extends it as `builtin/NAME`."""
    return Pages(overrides).render(template, **values)


class Pages:
    """Renders templates. Compiling costs far more than filling, so the folder `cache` keeps the code."""

    def __init__(self, overrides: Path | None = None, cache: Path | None = None) -> None:
        own = frozenset(overrides.glob("[!.]*") if overrides else ())
        self.overrides = overrides if own else None
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
        self.environment = _environment(self.overrides, own, cache)

    def render(self, template: str, /, **values: Any) -> str:
        import jinja2

        try:
            return self.environment.get_template(template).render(values)
        except Exception as error:
            if self.overrides is None or isinstance(error, GraderError):
                raise
            place = template
            if isinstance(error, jinja2.TemplateSyntaxError):
                place = f"{error.name}, line {error.lineno}"
            raise GraderError(
                f"A template cannot be used ({place}): {str(error).rstrip('.')}. "
                f"Correct or remove your version in {self.overrides}."
            ) from error


@cache
def _environment(overrides: Path | None, files: frozenset[Path], cache: Path | None) -> jinja2.Environment:
    """Make Jinja's environment. It notices no new override, so their `files` are part of the key."""
    import jinja2

    built_in = jinja2.PackageLoader("grader.templates", "")
    own = jinja2.FileSystemLoader([overrides] if overrides else [], encoding="utf-8-sig")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([own, built_in, jinja2.PrefixLoader({"builtin": built_in})]),
        autoescape=jinja2.select_autoescape(["html", "svg"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # Folding constants takes longer than it saves.
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(cache)) if cache else None,
    )
    environment.filters.update(
        markdown=markdown,
        commands=commands,
        cell=cell,
        number=number,
        moment=moment,
        plural=plural,
        share=share,
    )
    environment.tests["listing"] = _is_listing
    return environment


def markdown(text: str) -> Markup:
    """Typeset Markdown, with $mathematics$ as MathML. HTML in it stays text."""
    return Markup(_parser().render(text))


def maths(text: str) -> Markup:
    """Typeset only the $mathematics$ in a line of plain text."""
    pieces = re.split(r"\$(\S(?:[^$]*\S)??)\$", text)
    return Markup().join(Markup(_mathml(piece)) if place % 2 else piece for place, piece in enumerate(pieces))


def commands(text: str) -> Markup:
    """Set the `commands` in plain text as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # Without spaces inside the signs, "from $5 to $9" is about money.
    return parser.use(
        dollarmath_plugin,
        renderer=lambda latex, options: _mathml(latex, options["display_mode"]),
        allow_space=False,
        double_inline=True,
    )


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool = False) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        formula = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # Its errors have no common base.
        return f"<code>{escape(latex)}</code>"
    # The library's own serialiser would let `\text{<b>}` through as HTML.
    del formula.attrib["xmlns"]
    for element in formula.iter():
        element.attrib.pop("href", None)
        element.text = element.text and html.unescape(element.text)
    for row in formula.iter("mrow"):
        _space_as_tex(row)
    return tostring(formula, encoding="unicode")


def _space_as_tex(row: Element) -> None:
    """Space as TeX does. Browsers set `2 \\ln |A|/m` as "2ln | A| / m", and (1, -2) as a subtraction."""
    texts = [None, *(element.text for element in row), None]
    for before, element, after in zip(texts, row, texts[2:], strict=False):
        if element.text in ("−", "+") and before in tuple("([{⟨,;=<>≤≥≈·×/"):
            element.set("form", "prefix")
        elif element.tag == "mo" and element.text in ("|", "‖", "/"):
            element.attrib.update(lspace="0", rspace="0")
        elif (element[0] if element.tag == "msub" and len(element) else element).text in FUNCTIONS:
            left = "0" if before in (None, *"([{/=+−") else ".17em"
            element.set("style", f"margin-inline:{left} {'0' if after in (None, '(') else '.17em'}")


def number(value: Any) -> str:
    """Format points and the like: exact to the hundredth, else as a cell."""
    if isinstance(value, float) and abs(value) < 1e12 and round(value, 2) == round(value, 9) != 0:
        return f"{value:.12g}"
    return cell(value)


def cell(value: Any) -> str:
    """Format a measurement with four digits, and what is absent as a dash."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, float):
        return f"{value:z.0f}" if not value or 999.5 <= abs(value) < 1e12 else f"{value:#.4g}"
    return str(value)


def moment(time: datetime) -> str:
    """Format a time to the second and with its zone, in the same words on every machine."""
    offset = f"{time:%z}"
    zone = f" UTC{offset[:3]}:{offset[3:5]}".removesuffix("+00:00") if offset else ""
    return f"{time:%Y-%m-%d %H:%M:%S}{zone}"


def plural(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def share(part: float | None, whole: float) -> float:
    """Return a percentage for drawing, between 0 and 100."""
    return round(100 * min(abs(part / whole), 1), 1) if part and whole and math.isfinite(part / whole) else 0


def _is_listing(table: Table) -> bool:
    """Whether the table holds code, to be set side by side: it has cells of several lines."""
    return any(isinstance(cell, str) and "\n" in cell for row in table.rows for cell in row)
