import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.text.dates import normalize_date


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("May 25, 1803", "1803-05-25"),
        ("Wednesday, the 25th of May, 1803", "1803-05-25"),
        ("25\u00a0MAY\u00a01803", "1803-05-25"),
        ("Sept. 3rd 1803", "1803-09-03"),
        ("25-May-1803", "1803-05-25"),
        ("1803-05-25T00:00:00Z", "1803-05-25"),
        ("March of 1963", "1963-03"),
        ("03/1963", "1963-03"),
        ("1963-03", "1963-03"),
        ("c. 1963", "1963"),
        ("c. 384 B.C.", "-0383"),
        ("1 BC", "0000"),
        ("15 March 44 BCE", "-0043-03-15"),
        ("AD 14", "0014"),
        ("25/05/1803", "1803-05-25"),
        ("5/25/1803", "1803-05-25"),
        ("05.05.1803", "1803-05-05"),
        ("01/02/1990", "1990"),
        ("29 February 1700", "1700-02-29"),
        ("30 February 1803", None),
        ("May 25", None),
        ("1/2/90", None),
        ("1891-1971", None),
        ("1960s", None),
        ("tomorrow", None),
        ("", None),
    ],
)
def test_spellings(text, expected):
    assert normalize_date(text) == expected


def test_a_range_shares_its_era():
    assert normalize_date("384", following="–322 BC) was") == "-0383"
    assert normalize_date("384", following="–422) was") == "0384"


@given(
    st.dates(datetime.date(1000, 1, 1)), st.sampled_from(["%B %d, %Y", "%d %b %Y", "%Y/%m/%d", "%A %d %B %Y"])
)
def test_formatted_dates_come_back(day, form):
    assert normalize_date(day.strftime(form)) == day.isoformat()


PIECES = st.sampled_from(["May", "31", "0", "1803", "99999", "BC", "c.", "-", "/", " ", ",", "th", "²", "٣"])


@given(st.text() | st.lists(PIECES).map("".join))
def test_any_text_gives_none_or_a_date_that_is_already_normal(text):
    found = normalize_date(text)
    if found is not None:
        assert re.fullmatch(r"-?\d{4}(-\d\d){0,2}", found)
        assert normalize_date(found) == found
