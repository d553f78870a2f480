"""Dates and times as programs and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

Moment = tuple[datetime, str]
"""The second in UTC, and the digits of its fraction: some ids have more of those than a datetime keeps."""

_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MOMENT = re.compile(
    r"(?:(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
    rf"|(?P<one>\d\d?)(?P<mark>[-/. ])(?P<two>\d\d?|{'|'.join(_MONTHS)})(?P=mark)(?P<last>\d{{4}}|\d\d))"
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?",
    re.ASCII | re.IGNORECASE,
)


def parse_moment(cell: str, day_first: bool | None = None) -> Moment | None:
    """Return the moment that the cell spells. A date alone is midnight, and a time without a zone is UTC.

    A date such as 01/02/2030 is none, unless `day_first` says how to read it.
    """
    if not (parts := _MOMENT.fullmatch(cell)):
        return None
    if parts["year"] or parts["two"].isalpha() or parts["mark"] == ".":
        return _moment(parts, day_first=True)
    orders = (True, False) if day_first is None else (day_first,)
    readings = {_moment(parts, day_first=order) for order in orders} - {None}
    return readings.pop() if len(readings) == 1 else None


def possible_orders(cells: Iterable[str]) -> list[bool]:
    """Return the values of `day_first` that fit the first cell which allows only one, or else both."""
    for cell in cells:
        if len(orders := [order for order in (True, False) if parse_moment(cell, order)]) == 1:
            return orders
    return [True, False]


def has_open_order(cell: str) -> bool:
    """Whether the cell is a date of a form that has the day first in some countries, and second in others."""
    parts = _MOMENT.fullmatch(cell)
    return bool(parts and parts["mark"] in ("/", "-", " ") and parts["two"].isdecimal())


def _moment(parts: re.Match[str], *, day_first: bool) -> Moment | None:
    def number(name: str) -> int:
        return int(parts[name] or 0)

    if parts["year"]:
        year, month, day = number("year"), number("month"), number("day")
    else:
        year = number("last")
        year += 0 if year > 99 else 2000 if year < 69 else 1900
        two = _MONTHS.index(parts["two"].lower()) + 1 if parts["two"].isalpha() else number("two")
        day, month = (number("one"), two) if day_first else (two, number("one"))
    hour = number("hour") % 12 + 12 * (parts["half"].lower() == "pm") if parts["half"] else number("hour")
    try:
        moment = datetime(year, month, day, hour, number("minute"), number("second"))
        if parts["sign"]:
            moment -= int(parts["sign"] + "1") * timedelta(hours=number("hours"), minutes=number("minutes"))
    except (ValueError, OverflowError):
        return None
    return moment, (parts["fraction"] or "").rstrip("0")
