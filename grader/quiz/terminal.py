"""Markdown with mathematics as text for a terminal."""

import html
import re
import unicodedata
from itertools import accumulate, zip_longest
from xml.etree.ElementTree import Element

_RAISED = dict(zip("0123456789+−nmdTi′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵐᵈᵀⁱ′", strict=True))
_LOWERED = dict(zip("0123456789+−=ijkmnt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₘₙₜ", strict=True))
_SPACED = set("=<>≤≥≈≠∈↦→⊂×·⋅+−")


def as_text(markdown: str) -> str:
    text = re.sub(r"\$\$(.+?)\$\$|\$(\S(?:.*?\S)??)\$", _formula, markdown, flags=re.DOTALL)
    return re.sub(r"(?m)(?:^\|.*\|\n)+", _table, text.replace("**", ""))


def _table(match: re.Match[str]) -> str:
    lines = (line for line in match[0].splitlines() if line.strip("|-: "))
    rows = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in lines]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "".join(f"    {'   '.join(map(str.rjust, row, widths))}\n" for row in rows)


def _formula(match: re.Match[str]) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        text = " ".join(_linear(convert_to_element(match[1] or match[2])).split())
    except Exception:  # Its errors have no common base.
        return match[0]
    # A sign that follows no operand belongs to its number.
    text = re.sub(r"(^|[(\[{,;=<>≤≥] ?) ?([+−]) ", r"\1\2", text)
    text = re.sub(r"(?<=[a-z]{2}) (?=\()| (?=[),])|(?<=[(\[]) ", "", text)
    return f"\n    {text}\n" if match[1] else text


def _linear(element: Element) -> str:
    parts = [_linear(child) for child in element]
    text = html.unescape(element.text or "")
    match element.tag:
        case "mfrac" if element.get("linethickness") == "0":
            return f"{parts[0]} choose {parts[1]}"
        case "mfrac":
            return f"({_grouped(parts[0])}/{_grouped(parts[1])})"
        case "msqrt":
            return f"√{_grouped(''.join(parts))} "
        case "mover":
            return parts[0] + ("\u0304" if parts[1] != "^" else "\u0302")
        case "msup":
            return parts[0].rstrip() + _script(parts[1], _RAISED, "^")
        case "msub" | "munder":
            return parts[0].rstrip() + _script(parts[1], _LOWERED, "_")
        case "msubsup" | "munderover":
            below = _script(parts[1], _LOWERED, "_").rstrip()
            return f"{parts[0].rstrip()}{below}{_script(parts[2], _RAISED, '^')} "
        case "mtable" | "mtr":
            return ("; " if element.tag == "mtable" else ", ").join(part.strip() for part in parts)
        case "mspace":
            return " "
        case "mi" | "mo" if text in _SPACED or len(text) > 1:
            return f" {text} "
    return text + " " if text == "," else unicodedata.normalize("NFKC", text) + "".join(parts)


def _script(text: str, small: dict[str, str], sign: str) -> str:
    text = text.replace(" ", "")
    return "".join(small[c] for c in text) if set(text) <= set(small) else f"{sign}{_grouped(text)} "


def _grouped(text: str) -> str:
    text = text.strip()
    depths = list(accumulate((c == "(") - (c == ")") for c in text))
    bracketed = text.startswith("(") and all(depths[:-1])
    return text if bracketed or re.fullmatch(r"[0-9.]+|.", text) else f"({text})"
