"""Comparing names as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def words(text: str) -> list[str]:
    """The words of `text`, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def tally(names: Iterable[str]) -> str:
    """How often each name occurs, commonest first."""
    return ", ".join(f"{count:,} {name}" for name, count in Counter(names).most_common())
