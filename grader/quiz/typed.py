"""Reading one typed answer, from the public part of its question alone."""

import re
from collections.abc import Callable
from string import ascii_uppercase as LETTERS
from typing import Any

from .expressions import number, parse
from .lists import numbers, points
from .notation import GREEK, Unreadable, normalise, without_lead_in
from .options import letters, named_options

MAX_LENGTH = 400
Variant = dict[str, Any]


def read_answer(text: str, variant: Variant) -> Any:
    """The value that `text` stands for. Raises Unreadable."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"It is longer than {MAX_LENGTH} characters.")
    text = text.strip().strip("\"'“”„‘’`").rstrip(".,; ")
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1].strip()
    return _READERS[variant["kind"]](text, variant)


def fault_of(text: str, variant: Variant) -> str | None:
    """Why `text` cannot be read, if it cannot."""
    try:
        read_answer(text, variant)
    except Unreadable as error:
        return str(error)
    return None


def _whole(text: str, _: Variant) -> int:
    text = without_lead_in(text)
    if re.fullmatch(r"[1-9][0-9]{0,2}\.000", text):
        raise Unreadable(f"{text} could mean {text[:-4]} or {text[:-4]}000. Write one of these.")
    if re.fullmatch(r"[1-9][0-9]{0,2},(?!000)[0-9]{3}", text):
        text = text.replace(",", "")  # With a decimal comma it would not be whole.
    value = number(text)
    if abs(value - round(value)) > 1e-9:
        raise Unreadable("It is not a whole number.")
    return round(value)


def _letters(text: str, count: int) -> list[int]:
    return sorted(set(letters(text, count)))


def _unnamed(text: str) -> str:
    """Return the set in "S = {A, B}", without its name."""
    return re.sub(r"^\w+ ?= ?", "", normalise(text))


def _options(text: str, variant: Variant) -> list[int]:
    return sorted(set(named_options(text, variant["options"])))


def _order(text: str, variant: Variant) -> list[int]:
    """Read every step once, from first to last. Only an arrow that points onward may part them."""
    count = len(variant["options"])
    try:
        order = letters(re.sub(r"(?i)[-=]+>|[→⇒⟶⟹]|<(?![-=])|(?<!<)-|\bthen\b", " ", normalise(text)), count)
    except Unreadable:
        order = named_options(text, variant["options"])
    if sorted(order) != list(range(count)):
        raise Unreadable(f"Name each of the steps A to {LETTERS[count - 1]} once.")
    return order


def _choice(text: str, variant: Variant) -> list[int]:
    chosen = _options(text, variant)
    if len(chosen) > 1:
        raise Unreadable("It names several options, and one is asked for.")
    return chosen


def _side(text: str, variant: Variant) -> list[int]:
    """Read one side of a partition, though people also write both."""
    size = variant["size"]
    text = _unnamed(text).removesuffix(" against the rest")
    parts = re.split(r"\||/|\b(?:vs|against)\b|(?<=[}\])])\s*(?:[,;]|and)?\s*(?=[{\[(])", text)
    sides = [_letters(part, size) for part in parts]
    if len(sides) > 2 or (len(sides) == 2 and sorted(sides[0] + sides[1]) != list(range(size))):
        raise Unreadable("These are not two sides that hold each letter once.")
    if len(sides[0]) == size:
        raise Unreadable("It names every letter. Name those of one side only.")
    return sides[0]


def _signs(text: str, variant: Variant) -> list[int]:
    text = normalise(text)
    pair = r"([A-Za-z]) ?[:=]? ?([+-]?1|[+-]|0)[,; ]*"
    if re.fullmatch(f"(?:{pair}){{2,}}", text):
        pairs = sorted((letter.upper(), sign) for letter, sign in re.findall(pair, text))
        if "".join(letter for letter, _ in pairs) != LETTERS[: variant["size"]]:
            raise Unreadable(f"Give each of A to {LETTERS[variant['size'] - 1]} one sign.")
        text = ", ".join(sign for _, sign in pairs)
    text = without_lead_in(text)
    signs = re.findall(r"[+-]?1|[+-]|0", text)
    if len(signs) != variant["size"] or re.search(r"[^-+10\s,;()\[\]{}]", text):
        raise Unreadable(f"{variant['size']} signs are expected, each + or -.")
    return [-1 if sign[0] in "-0" else 1 for sign in signs]


_READERS: dict[str, Callable[[str, Variant], Any]] = {
    "choice": _choice,
    "select": _options,
    "order": _order,
    "number": lambda text, _: number(without_lead_in(text)),
    "whole": _whole,
    "formula": lambda text, variant: parse(without_lead_in(text), variant["variables"]),
    "points": lambda text, variant: points(text, variant["size"]),
    "numbers": lambda text, variant: numbers(text, variant["size"], variant.get("names", ())),
    "signs": _signs,
    "subset": lambda text, variant: _letters(_unnamed(text), variant["size"]),
    "side": _side,
}


def expected(variant: Variant) -> str:
    """How to answer, as plain text."""
    size = variant.get("size")
    match variant["kind"]:
        case "choice":
            return "One letter."
        case "select":
            return "The letters of all right options (one or more). A wrong letter costs credit."
        case "order":
            return "The letters of all steps, from first to last. No step may come before one that it uses."
        case "number" if variant["relative"]:
            return f"A number, within {variant['tolerance'] * 100:g}% of the exact value."
        case "number":
            return f"A number, within {variant['tolerance']:g} of the exact value."
        case "whole":
            return "A whole number."
        case "formula":
            names = (
                f"{name} (or {GREEK[name][0]})" if name in GREEK else name for name in variant["variables"]
            )
            return f"A formula in {', '.join(names)}, in any equivalent form, with no constant rounded."
        case "points":
            return "A point, written as (x, y)." if size == 1 else f"{size} points, each written as (x, y)."
        case "numbers" if "names" in variant:
            return f"{size} numbers, with semicolons between them: {'; '.join(variant['names'])}."
        case "numbers":
            return f"{size} numbers, with semicolons between them."
        case "signs":
            return f"{size} signs, each + or -, in the order in which the points are listed."
        case "side":
            return "The letters of one of the two sides."
    return "The letters of those points."
