"""A column of dates or times, as numbers that sort from early to late."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, get_args

import numpy as np
from dateutil import parser

from tclf.base.arrays import Array
from tclf.base.choices import DateOrder
from tclf.base.errors import InputError, Question

_HOUR, _DAY = 3600, 86_400
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC).timestamp()
_SPREADSHEET_DAYS = range(10_000, 80_000)
"""The day numbers, from 1927 to 2119, of cells that have lost their date format."""
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_ZONE_HOURS |= {"PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"AEST": 10, "AEDT": 11, "UTC": 0, "GMT": 0, "Z": 0}

_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE]\+?\d+)?")
_YEAR = r"(?:19|20)\d\d"
_PACKED = re.compile(rf"(?!{_YEAR}[01])(\d\d?)(\d\d)({_YEAR})")
_MONTH_AND_YEAR = re.compile(rf"(0?[1-9]|1[0-2])[./-]({_YEAR})")
_THREE_NUMBERS = re.compile(r"\D*(\d\d?)[./ -]+(\d\d?)[./ -]+(\d{4}|\d\d)\D*")
_QUARTER = re.compile(rf"(?:({_YEAR})\W?)?Q([1-4])(?:\W?({_YEAR}))?", re.IGNORECASE)
_CLOCK = re.compile(
    r"T?(?<!\d)(?P<hour>\d\d?)(?=[:h]\d\d| ?[ap]\.?m\b)(?:[:h](?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?P<zone>(?-i:Z|GMT|UTC|[A-Z]{1,3}[SDE]T))\b)?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b(?: \(.*\))?)?",
    re.IGNORECASE,
)


_MONTHS = (
    "january janv janvier januar ene enero janeiro gen gennaio januari",
    "february févr février februar febrero fev fevereiro febbraio februari",
    "march mars mär märz mrz marzo março mrt maart",
    "april avr avril abr abril aprile",
    "may mai mayo maio mag maggio mei",
    "june juin juni junio junho giu giugno",
    "july juil juillet juli julio julho lug luglio",
    "august août ago agosto augustus",
    "september septembre septiembre set setembro settembre",
    "october octobre okt oktober octubre out outubro ott ottobre",
    "november novembre noviembre novembro",
    "december déc décembre dez dezember dic diciembre dezembro dicembre",
)
"""In English, and then in French, German, Spanish, Portuguese, Italian and Dutch."""
_IN_ENGLISH = {name: names.split()[0] for names in _MONTHS for name in names.split()}
_IN_ENGLISH |= dict.fromkeys(["de", "del", "er", "um", "à", "uhr"], " ")
_WORD = re.compile(r"[^\W\d_]+")


def parse_times(
    values: Iterable[Any],
    column_name: str,
    order: DateOrder | None = None,
    rows: Sequence[int] | Array | None = None,
) -> Array:
    """Seconds since 1970 or, for a column of plain numbers, those numbers.

    One order of day, month and year holds for the whole column: `order`, or else the only one
    that fits every date. `rows` are the user's numbers for the rows, for messages.
    """
    cells = [" ".join(str(value).split()) for value in values]
    first_rows: dict[str, int] = {}
    for cell, row in zip(cells, range(1, len(cells) + 1) if rows is None else rows, strict=False):
        first_rows.setdefault(cell, row)
    if _are_plain_numbers(list(first_rows)):
        return np.array([float(cell.replace(",", ".")) for cell in cells], float)
    try:
        times = _dates(first_rows, order)
    except InputError as error:
        error.args = (f"In the time column {column_name!r}, {error}",)
        raise
    return np.array([times[cell] for cell in cells], float)


def _are_plain_numbers(cells: list[str]) -> bool:
    """Years, Unix times and 20240305 sort as numbers do, but 05032024 and 3.2024 do not."""
    if any(all(map(pattern.fullmatch, cells)) for pattern in (_PACKED, _MONTH_AND_YEAR)):
        return False
    return all(map(_NUMBER.fullmatch, cells))


def _dates(rows: dict[str, int], order: DateOrder | None) -> dict[str, float]:
    """The time of each cell. `rows` has the first row in which each is written."""
    for cell, row in rows.items():
        if cell.lower() in ("", "none", "nan", "nat", "<na>"):
            raise InputError(f"row {row} is empty. Fill it in, or remove the row.")
    times = {cell: time for cell in rows if (time := _iso_time(cell)) is not None}
    parts = {cell: _day_and_clock(cell, rows) for cell in rows if cell not in times}
    first_cells: dict[str, str] = {}
    for cell, (day, _) in parts.items():
        first_cells.setdefault(day, cell)
    days = _days(first_cells, rows, order)
    return times | {cell: days[day] + clock for cell, (day, clock) in parts.items()}


def _day_and_clock(cell: str, rows: dict[str, int]) -> tuple[str, float]:
    """Many cells share a day, so the slow reading of days is done once for each."""
    if not (clock := _CLOCK.search(cell)):
        return cell, 0.0
    if (seconds := _clock_seconds(clock)) is None:
        raise _not_a_date(cell, rows)
    return f"{cell[: clock.start()]} {cell[clock.end() :]}".strip(" ,"), seconds


def _days(cells: dict[str, str], rows: dict[str, int], order: DateOrder | None) -> dict[str, float]:
    """`cells` has the first cell in which each day is written."""
    read, readings, misfits = cache(_written_day), {}, {}
    for candidate in [order] if order else get_args(DateOrder):
        times = {day: _day(day, candidate, read) for day in cells}
        days = {day: time for day, time in times.items() if time is not None}
        if len(days) == len(cells):
            readings[candidate] = days
        else:
            misfits[candidate] = [cell for day, cell in cells.items() if day not in days]
    if not readings:
        raise _no_order_fits(misfits, rows)
    (first, days), *others = _without_unlikely_years(readings).items()
    for second, other in others:
        if day := next((day for day in days if days[day] != other[day]), None):
            raise Question(
                f"row {rows[cells[day]]} has {cells[day]!r}, which could be "
                f"{_spelled(days[day])} or {_spelled(other[day])}. "
                f"Say which with --date-order {first} or --date-order {second}.",
                ["--date-order", first],
            )
    return days


def _no_order_fits(misfits: dict[Any, list[str]], rows: dict[str, int]) -> InputError:
    first, *others = misfits.values()
    if hopeless := set(first).intersection(*others):
        order = "" if others else f" in the order {next(iter(misfits))}"
        return _not_a_date(next(cell for cell in first if cell in hopeless), rows, order)
    month_first, day_first = misfits["dmy"][0], misfits["mdy"][0]
    return InputError(
        f"row {rows[day_first]} has the day first, {day_first!r}, but "
        f"row {rows[month_first]} has the month first, {month_first!r}. "
        "Write all dates one way, such as 2024-03-25."
    )


def _not_a_date(cell: str, rows: dict[str, int], order: str = "") -> InputError:
    return InputError(
        f"row {rows[cell]} has {cell[:60]!r}, which is not a date with a year{order}. "
        "Write it as 2024-03-25, or 2024-03-25 14:30."
    )


def _iso_time(cell: str) -> float | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _clock_seconds(clock: re.Match[str]) -> float | None:
    """Seconds after midnight in UTC, or None for an impossible time or an unknown zone."""
    hour, minute, second = (float(clock[part] or 0) for part in ("hour", "minute", "second"))
    zone = _ZONE_HOURS.get(clock["zone"] or "UTC")
    if zone is None or hour > 24 or minute > 59 or second >= 61:
        return None
    if half := clock["half"]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    offset = int(clock["hours"] or 0) * _HOUR + int(clock["minutes"] or 0) * 60
    offset = -offset if clock["sign"] == "-" else offset
    return (hour - zone) * _HOUR + minute * 60 + second - offset


def _day(text: str, order: DateOrder, read: Callable[[str], float | None]) -> float | None:
    """The start of a day whose three numbers, if it has them, are in this order."""
    numbers = _PACKED.fullmatch(text) or _THREE_NUMBERS.fullmatch(text)
    if not numbers:
        return read(text)
    fields = dict(zip(order, numbers.groups(), strict=True))
    year = "%Y" if len(fields["y"]) == 4 else "%y"
    with suppress(ValueError):
        day = datetime.strptime("{y} {m} {d}".format(**fields), f"{year} %m %d")
        return day.replace(tzinfo=UTC).timestamp()
    return None


def _written_day(text: str) -> float | None:
    """The start of a day that reads only one way, such as 5 March 2024 or 2024/3/5."""
    if found := _MONTH_AND_YEAR.fullmatch(text):
        text = f"{found[2]}-{found[1]}-1"
    elif (found := _QUARTER.fullmatch(text)) and (year := found[1] or found[3]):
        text = f"{year}-{3 * int(found[2]) - 2}-1"
    elif _NUMBER.fullmatch(text):
        days = float(text.replace(",", "."))
        if _SPREADSHEET_DAYS.start <= days < _SPREADSHEET_DAYS.stop:
            return _SPREADSHEET_EPOCH + days * _DAY
    if len(re.findall(r"\d+", text)) > 3:  # The parser would guess at the order.
        return None
    text = re.sub(r"\s*[年月년월]\s*", "-", text).strip("-日일")
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
    no_year = datetime(4, 1, 1)  # A leap year, long before any data.
    with suppress(ValueError, OverflowError):
        day = parser.parse(text, default=no_year, ignoretz=True)
        return day.replace(tzinfo=UTC).timestamp() if day.year > 1000 else None
    return None


def _without_unlikely_years(
    readings: dict[DateOrder, dict[str, float]],
) -> dict[DateOrder, dict[str, float]]:
    """25/03/24 could be a day of 2025, but days taken for years spread a column over decades."""
    spans = {order: np.ptp([*days.values()] or [0]) for order, days in readings.items()}
    if spans.get("ymd", 0) > min(spans.values()):
        return {order: days for order, days in readings.items() if order != "ymd"}
    return readings


def _spelled(time: float) -> str:
    day = datetime.fromtimestamp(time, UTC)
    return f"{day.day} {day:%B %Y}"
