"""A calculator for typed answers. It knows only floats, so every step is quick and 9^9^9^9 overflows."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import accumulate

from .notation import Token, Unreadable, normalise, tokens

Expression = float | Callable[[Mapping[str, float]], float]

FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "√": math.sqrt,
    "ln": math.log,
    "log": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "exp": math.exp,
    "sin": math.sin,
    "cos": math.cos,
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
}
CONSTANTS = {"e": math.e, "π": math.pi}
MAX_DEPTH = 30
MAX_ROUNDING = 0.05
"""By this share, a rounded side of an equation may differ from the exact one."""
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_END = Token("end", "")


def parse(text: str, variables: Iterable[str] = ()) -> Expression:
    return _parsed(text, tuple(variables))


@lru_cache(maxsize=4096)
def _parsed(text: str, variables: tuple[str, ...]) -> Expression:
    """Parse with a cache: an answer is read and then marked, and a class repeats the same short numbers."""
    sides = sorted(re.split("[=≈]", normalise(text)), key=_last_digit)
    values = [_Parser(side, set(variables)).whole() for side in sides]
    if len(values) == 1:
        return values[0]

    def most_exact(exact: float, *others: float) -> float:
        for value, side in zip(others, sides[1:], strict=True):
            rounding = min(0.999 * _last_digit(side), MAX_ROUNDING * abs(exact))
            if not math.isclose(value, exact, abs_tol=rounding):
                raise Unreadable("The sides of the equation differ. Give the result alone.")
        return exact

    return _apply(most_exact, *values)


def _last_digit(text: str) -> float:
    """Return what the last digit of a plain number is worth. Anything else is taken as exact, and gives 0."""
    plain = re.fullmatch(
        r"[+-]?\d*(?:[.,](\d+))?(?:(?:[eE]| ?[*x] ?10\^)\(?([+-]?\d{1,2})\)?)? ?(%?)", text.strip()
    )
    return 10.0 ** (int(plain[2] or 0) - len(plain[1] or "") - 2 * len(plain[3])) if plain else 0


def _binomial(n: float, k: float) -> float:
    if n % 1 or k % 1 or min(n, k) < 0:
        raise Unreadable("A binomial coefficient takes two whole numbers that are not negative.")
    # Beyond this it overflows anyway, and the exact number would take long.
    return math.inf if min(k, n - k) > 600 else math.comb(int(n), int(k))


def evaluate(expression: Expression, point: Mapping[str, float]) -> float:
    return expression(point) if callable(expression) else expression


def number(text: str) -> float:
    return evaluate(parse(text), {})


def _apply(function: Callable[..., float], *operands: Expression) -> Expression:
    """Apply `function`, at once if no operand has a variable, so that faults are found without a key."""

    def value(point: Mapping[str, float]) -> float:
        arguments = [evaluate(operand, point) for operand in operands]
        try:
            result = float(function(*arguments))
        except OverflowError:
            result = math.inf
        except Unreadable:
            raise
        except (ZeroDivisionError, ValueError):
            raise Unreadable("It has no value: look for a division by 0, or a root or logarithm.") from None
        if not math.isfinite(result):
            raise Unreadable("It is too large to compute.")
        return result

    return value if any(map(callable, operands)) else value({})


def _is_bracketed(tokens: list[Token]) -> bool:
    depths = accumulate((token.text in _CLOSING) - (token.text in _CLOSING.values()) for token in tokens[:-1])
    return all(depths)


class _Parser:
    """Recursive descent. Where mathematicians would disagree on a reading, it asks for brackets."""

    def __init__(self, text: str, variables: set[str]) -> None:
        self.variables = variables
        self.left = [_END, _END, *reversed(tokens(text, [*FUNCTIONS, *CONSTANTS, *sorted(variables)]))]
        self.depth = 0

    @property
    def next(self) -> Token:
        return self.left[-1]

    def take(self, *signs: str) -> str | None:
        return self.left.pop().text if self.next.kind == "sign" and self.next.text in signs else None

    def at_factor(self) -> bool:
        return self.next.kind in ("number", "name") or self.next.text in _CLOSING

    def whole(self) -> Expression:
        value = self.binomial()
        if self.next is not _END:
            raise Unreadable(f"{self.next.text!r} is out of place.")
        return value

    def binomial(self) -> Expression:
        """Read a sum, or "n choose k" with one number, name or bracket on either side."""
        before = self.left[:]
        value = self.sum()
        if self.next.text != "choose":
            return value
        if len(before) - len(self.left) == 1 or _is_bracketed(before[len(self.left) :][::-1]):
            self.left.pop()
            value = _apply(_binomial, value, self.atom())
            if self.next is _END or self.next.text in _CLOSING.values():
                return value
        raise Unreadable("It is not clear how far choose reaches. Write C(n, k).")

    def sum(self) -> Expression:
        total = self.product()
        while sign := self.take("+", "-"):
            total = _apply(operator.add if sign == "+" else operator.sub, total, self.product())
        return total

    def product(self) -> Expression:
        total, divided = self.signed(), False
        while (sign := self.take("*", "/")) or self.at_factor():
            if not sign and divided:
                raise Unreadable("a/bc could mean a/(bc) or (a/b)c. Add brackets.")
            if not sign and self.next.kind == "number":
                raise Unreadable(f"A sign is missing before {self.next.text}.")
            divided = sign == "/"
            total = _apply(operator.truediv if divided else operator.mul, total, self.signed())
        return total

    def signed(self) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"It is nested more than {MAX_DEPTH} deep.")
        sign = self.take("+", "-")
        value = self.signed() if sign else self.power()
        self.depth -= 1
        return _apply(operator.neg, value) if sign == "-" else value

    def power(self) -> Expression:
        base = self.atom()
        if self.take("%"):
            base = _apply(operator.truediv, base, 100.0)
        if not self.take("^"):
            return base
        first = self.next
        exponent = self.signed()
        if first.text not in _CLOSING:
            # Everyone reads m^2d as m²d. With e^2d, e^-2 d and m^1/2, the exponent may be meant to go on.
            touching = not self.next.spaced and self.next.text not in (*FUNCTIONS, *_CLOSING)
            plain_power = callable(base) and first.kind == "number"
            product = self.at_factor() and (first.text == "-" or (touching and not plain_power))
            if product or (self.next.text == "/" and first.text in ("-", "1")):
                raise Unreadable("It is not clear how far the exponent reaches. Write ^(…) with brackets.")
        return _apply(math.pow, base, exponent)

    def atom(self) -> Expression:
        if opening := self.take(*_CLOSING):
            inner = self.binomial()
            if not self.take(_CLOSING[opening]):
                raise Unreadable(f"A bracket {opening} is not closed.")
            return inner
        if not self.at_factor():
            raise Unreadable(
                "It ends too early." if self.next is _END else f"{self.next.text!r} is out of place."
            )
        kind, text, _ = self.left.pop()
        if kind == "number":
            return _apply(lambda: float(text))
        if text in self.variables:
            return operator.itemgetter(text)
        return CONSTANTS[text] if text in CONSTANTS else _apply(FUNCTIONS[text], self.argument(text))

    def argument(self, function: str) -> Expression:
        if self.next.text in _CLOSING:
            return self.atom()
        root_of_number = function == "√" and self.next.kind == "number"
        value = self.signed()
        product = self.at_factor() and self.next.text not in FUNCTIONS
        quotient = self.next.text == "/" and self.left[-2].text not in FUNCTIONS and not root_of_number
        if product or quotient:
            raise Unreadable(
                f"It is not clear how far {function} reaches. Write {function}(…) with brackets."
            )
        return value
