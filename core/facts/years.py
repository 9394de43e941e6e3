"""Reading a year from a table cell."""

import re
import unicodedata
from functools import lru_cache

FIRST_YEAR, LAST_YEAR = 1, 2100
PRESENT = 2025
ONGOING = {"present", "current", "incumbent", "now", "ongoing", "today", "to date", "to present"}
OPEN = {
    "",
    "-",
    "–",
    "—",
    "?",
    "n/a",
    "#n/a",
    "na",
    "<na>",
    "nan",
    "nat",
    "none",
    "null",
    "unknown",
}

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
MONTH_NAMES = """
january february march april may june july august september october november december
januar februar marz mrz mai juni juli oktober dezember
janvier fevrier mars avril juin juillet aout septembre octobre novembre decembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro
januari februari maart mrt mei augustus"""
MONTHS = {name[:length] for name in MONTH_NAMES.split() for length in (3, 4, len(name))}

NUMBER = re.compile(r"\+?(\d[,. '’]\d{3}|\d{1,4})(?:[.,]0{1,2})?", re.ASCII)
# A spreadsheet's guards against its own guessing, and the mark of our era.
WRAPPING = re.compile(r"""^(?:'|="|a\.?d\.? )|(?:"| ?(?:a\.?d|c\.?e)\.?)$""")
FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |\b(?:of|the|de)\b")
TIME = re.compile(r"(?<=\d),?(?:t| | at )\d\d?:\d\d[\d:.+ -]*(?:[ap]m)? ?(?:z|utc|gmt)?$", re.ASCII)
DAY = re.compile(r"([0-2]?\d|3[01])(?:st|nd|rd|th|er)?", re.ASCII)
PACKED = re.compile(r"(\d{4})(0[1-9]|1[0-2])([0-2]\d|3[01])", re.ASCII)


def is_ongoing(cell: str) -> bool:
    """Whether the cell says that the term has not ended."""
    return cell.lower().strip("-–(). ") in ONGOING


def is_open(cell: str) -> bool:
    """Whether the cell says that the year is unknown or yet to come."""
    return cell.lower() in OPEN or is_ongoing(cell)


@lru_cache(maxsize=4096)
def read_year(cell: str) -> int | None:
    """The year in a number or a date; None where there is no one certain year."""
    plain = (c for c in unicodedata.normalize("NFKD", cell[:80]) if not "\u0300" <= c <= "\u036f")
    text = WRAPPING.sub("", "".join(plain).lower())
    number = NUMBER.fullmatch(text)
    year = int(re.sub(r"\D", "", number[1])) if number else _year_of_date(text)
    return year if year and FIRST_YEAR <= year <= LAST_YEAR else None


def _year_of_date(text: str) -> int | None:
    """Whether the day or the month comes first does not matter, as the year has four digits."""
    text = FILLER.sub("", TIME.sub("", text)).removeprefix("+").strip()
    if packed := PACKED.fullmatch(text):
        return int(packed[1])
    parts = re.split(r"[-/., 年月]+", text.rstrip(".月日"))
    year_first = len(parts[0]) == 4 and parts[0].isdecimal()
    year, *rest = parts if year_first else parts[::-1]
    if not (re.fullmatch(r"\d{4}", year, re.ASCII) and 1 <= len(rest) <= 2):
        return None
    days = [int(day[1]) for part in rest if (day := DAY.fullmatch(part))]
    named = sum(part in MONTHS for part in rest)
    if len(days) + named < len(rest) or named > 1 or (not named and min(days) > 12):
        return None
    # "2004-05" may be May or a season, and "1997.5" is a number.
    if year_first and len(rest) == len(days) == 1:
        season = days[0] == (int(year) + 1) % 100
        return None if season or not re.fullmatch(r"\d{4}(-\d\d|年\d+月)", text) else int(year)
    return int(year)
