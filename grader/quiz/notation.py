"""From mathematics as people type it to tokens."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple


class Unreadable(ValueError):
    """Why an answer cannot be read. It never depends on the key."""


class Token(NamedTuple):
    kind: str
    text: str
    spaced: bool = False


GREEK = {
    "α": ("alpha",),
    "γ": ("gamma",),
    "δ": ("delta",),
    "ε": ("epsilon", "varepsilon", "eps"),
    "η": ("eta",),
    "λ": ("lambda", "lam"),
    "Λ": ("Lambda",),
    "μ": ("mu",),
    "π": ("pi",),
    "ρ": ("rho",),
    "σ": ("sigma",),
}
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("×·⋅∙∗•", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("$`\u200b\u2060\u2061\u2062\ufeff", "")
    | {"ˆ": "^"}
)
_NUMBER = re.compile(
    r"(?:[0-9]+(?:[.,][0-9]+| [0-9]{3}(?![0-9])|['_][0-9]{3})*\.?|\.[0-9]+)([eE][+-]?[0-9]+)?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '_])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_LEAD_IN = re.compile(r"^(?:\\?[^\W\d]\w*\s*(?:\([^()]*\))?\s*)?(?:>=|<=|[=≈~≥≤])\s*")
_BRACES = r"\s*(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})"
_FRACTION = re.compile(rf"\\[dt]?frac{_BRACES}{_BRACES}")
_BINOMIAL = re.compile(rf"\\[dt]?binom{_BRACES}{_BRACES}")


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Spell each sign one way. Superscripts go first, or Unicode's normal form would make 2² into 22."""
    if re.search(r"\d\s*[¼-¾⅐-⅞]", text):
        raise Unreadable("A mixed fraction could be a sum or a product. Write it as 3/2.")
    text = re.sub(r"[⁰¹²³⁴-⁹⁺⁻ⁿᵐᵈ]+", r"^(\g<0>)", text)
    text = re.sub(r"[¼-¾⅐-⅞]", r"(\g<0>)", text)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())


def without_lead_in(text: str) -> str:
    """Normalise the text, and drop the "m =" in front."""
    return _LEAD_IN.sub("", normalise(text))


def tokens(text: str, names: Iterable[str]) -> list[Token]:
    """Split the text into tokens, and letters into `names`, longest first: "2em" is a product of three."""
    spellings = {spelling: name for name in names for spelling in (name, *GREEK.get(name, ()))}
    text = _with_choose(_without_markup(normalise(text)), c_is_free=not spellings.keys() & {"c", "C"})
    longest_first = sorted(spellings, key=len, reverse=True)
    found: list[Token] = []
    at = 0
    while at < len(text):
        spaced = text[at] == " "
        at += spaced
        if number := _NUMBER.match(text, at):
            exponent = number[1] or ""
            kind, length = "number", len(number[0])
            value = _decimal(number[0].removesuffix(exponent).rstrip(".")) + exponent
        elif text[at] in "+-*/^%()[]{}":
            kind, length, value = "sign", 1, text[at]
        elif text[at : at + 6].lower() == "choose":
            kind, length, value = "sign", 6, "choose"
        elif word := _spelling_at(text[at:], longest_first):
            kind, length, value = "name", len(word), spellings[word]
        else:
            unknown = re.match(r"[^\W\d]+|.", text[at:])
            raise Unreadable(f"{unknown and unknown[0]!r} has no meaning here.")
        found.append(Token(kind, value, spaced))
        at += length
    return found


def _without_markup(text: str) -> str:
    """Rewrite LaTeX and Python as plain mathematics, as far as short answers use them."""
    while (shorter := _BINOMIAL.sub(r"(\1 choose \2)", _FRACTION.sub(r"(\1/\2)", text))) != text:
        text = shorter
    if re.search(r"\\sqrt\s*\[", text):
        raise Unreadable("Write a higher root as a power, such as m^(1/3).")
    if spaced := re.search(r"\d(?: [eE][+-]|[eE] [+-]|[eE][+-] | E)\d", text):
        raise Unreadable(
            f"In {spaced[0]!r}, e could be an exponent or Euler's number. Write 2e-1 or 2*e - 1."
        )
    if re.search(r"log(?:2|10)\d", text):
        raise Unreadable("The base of the logarithm runs into its argument. Write log(…) or log2(…).")
    text = re.sub(r"\\cdot|\\times|(?<=\d) ?[xX] ?(?=10\^)", "*", text)
    text = re.sub(r"\\left|\\right|\\[,;! ]|\\|\b(?:np|numpy|math)\.", " ", text)
    text = re.sub(r"log_\{?(2|10)\}?", r"log\1", text)
    return " ".join(text.replace("**", "^").split())


def _with_choose(text: str, c_is_free: bool) -> str:
    """Rewrite C(n, k) and binom(n, k) as ((n) choose (k)). Their comma is no decimal mark."""
    call = re.compile(rf"(?i)(?<![a-z_])(?:binom(?:ial)?|comb|ncr{'|c' * c_is_free}) ?\(")
    while found := call.search(text):
        rest = text[found.end() :]
        depths = list(accumulate((c in "([{") - (c in ")]}") for c in rest))
        end = depths.index(-1) if -1 in depths else 0
        commas = [at for at in range(end) if rest[at] in ",;" and not depths[at]]
        if len(commas) != 1:
            raise Unreadable("A binomial coefficient is written C(n, k).")
        n, k = rest[: commas[0]], rest[commas[0] + 1 : end]
        text = f"{text[: found.start()]}(({n.strip()}) choose ({k.strip()})){rest[end + 1 :]}"
    return text


def _spelling_at(text: str, spellings: list[str]) -> str | None:
    """Return the longest spelling that starts the text. Letter case matters only to tell two names apart."""
    alike = [word for word in spellings if text[: len(word)].lower() == word.lower()]
    longest = [word for word in alike if len(word) == len(alike[0])]
    return next((word for word in longest if text.startswith(word)), longest[0] if longest else None)


def _decimal(digits: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise Unreadable(
            f"{digits} could mean {digits.replace(',', '.')} or {digits.replace(',', '')}. Write one of them."
        )
    if re.fullmatch(r"\d*[.,]?\d+", digits):
        return digits.replace(",", ".")
    if grouped := _GROUPED.fullmatch(digits):
        return digits.replace(grouped[1], "").replace(",", ".")
    raise Unreadable(f"{digits} is not one number.")
