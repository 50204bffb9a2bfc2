from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tclf.base.errors import InputError
from tclf.corpus.times import parse_times


def at(*fields):
    return datetime(*fields, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y, %I:%M%p",
        "%d.%m.%y %H:%M",
        "%d. %m. %Y %Hh%M",
        "%d/%b/%y %I:%M %p",
        "%A, %B %d, %Y at %H:%M",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y年%m月%d日 %H:%M",
    ],
)
def test_random_moments_come_back_from_any_format(pattern):
    minutes = np.random.default_rng(0).integers(10**6, size=60).tolist()
    moments = [datetime(2023, 1, 1, tzinfo=UTC) + timedelta(minutes=count) for count in minutes]
    times = parse_times([moment.strftime(pattern) for moment in moments], "when")
    assert times.tolist() == [moment.timestamp() for moment in moments]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("5th March 2024", at(2024, 3, 5)),
        ("5. März 2024", at(2024, 3, 5)),
        ("1er février 2024", at(2024, 2, 1)),
        ("5 de marzo de 2024", at(2024, 3, 5)),
        ("March 2024", at(2024, 3, 1)),
        ("03/2024", at(2024, 3, 1)),
        ("2024-03", at(2024, 3, 1)),
        ("Q3 2024", at(2024, 7, 1)),
        ("25032024", at(2024, 3, 25)),
        ("2024-03-05T01:00:00+02:00", at(2024, 3, 4, 23)),
        ("Mon Apr 06 22:19:45 PDT 2009", at(2009, 4, 7, 5, 19, 45)),
        ("5 Mar 2024 12:30 am -05:30", at(2024, 3, 5, 6)),
        ("5 Mar 2024 3pm", at(2024, 3, 5, 15)),
        ("45356.5", at(2024, 3, 5, 12)),
        (date(2024, 3, 5), at(2024, 3, 5)),
        (np.datetime64("2024-03-05T10:00:00.000000000"), at(2024, 3, 5, 10)),
        (pd.Timestamp("2024-03-05 10:00", tz="Europe/Paris"), at(2024, 3, 5, 9)),
    ],
)
def test_ways_of_writing_may_be_mixed(cell, expected):
    assert parse_times(["2020-01-01", cell], "when").tolist() == [at(2020, 1, 1), expected]


@pytest.mark.parametrize(
    "cells",
    [
        ["9", "10", "1e3"],
        [2019, 2020.0],
        ["20231231", "20240101"],
        ["31122023", "1012024", "13012024"],
        ["12.2023", "1.2024"],
        ["45356,25", "45356,5"],
    ],
)
def test_numbers_sort_as_they_are_meant(cells):
    assert (np.diff(parse_times(cells, "when")) > 0).all()


def test_an_ambiguous_order_is_a_question_that_can_be_answered():
    cells = ["01/01/2024", "05/03/2024", "06/02/2024"]
    with pytest.raises(InputError, match=r"'opened', row 9 has '05/03/2024'.*--date-order dmy"):
        parse_times(cells, "opened", rows=[2, 9, 10])
    assert parse_times(cells, "opened", "dmy")[1] == at(2024, 3, 5)
    assert parse_times(cells, "opened", "mdy")[1] == at(2024, 5, 3)


def test_one_late_date_settles_the_whole_column():
    assert parse_times(["05/03/2024", "03/25/2024"], "when")[0] == at(2024, 5, 3)


def test_short_years_that_may_come_first_are_a_question():
    cells = ["24-03-05", "24-03-28", "24-04-17"]
    with pytest.raises(InputError, match="--date-order ymd"):
        parse_times(cells, "when")
    assert parse_times(cells, "when", "ymd")[0] == at(2024, 3, 5)


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ("", "row 2 is empty"),
        (pd.NaT, "row 2 is empty"),
        ("soon", "row 2 has 'soon'"),
        ("5 March", "not a date with a year"),
        ("10:30", "not a date with a year"),
        ("31/02/2024", "row 2 has '31/02/2024'"),
        ("25/03/2024 27:00", "row 2"),
        ("03/26/2024", "row 1 has the day first.*row 2 has the month first"),
    ],
)
def test_a_bad_cell_is_named(cell, problem):
    with pytest.raises(InputError, match=problem):
        parse_times(["25/03/2024", cell], "when")


def test_a_stated_order_is_never_bent_to_fit():
    with pytest.raises(InputError, match="in the order mdy"):
        parse_times(["25/03/2024"], "when", "mdy")
