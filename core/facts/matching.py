"""Telling when two spellings name one holder."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from timeanchor.names import is_respelling, tidy, words

# Unicode does not decompose these into a letter and an accent.
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae"})  # noqa: RUF001
TITLES = {"the", "sir", "dame", "dr", "mr", "mrs", "ms", "president", "pope", "general"}
CLUB_LETTERS = {"fc", "cf", "afc"}
GENERATIONS = {"jr": "jr", "jnr": "jr", "junior": "jr", "sr": "sr", "snr": "sr", "senior": "sr"}
REGNAL_NUMBER = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")
# Only those that are not simply the start of the full name.
NICKNAMES = {
    **{"bill": "william", "billy": "william", "bob": "robert", "bobby": "robert"},
    **{"dick": "richard", "eddie": "edward", "ted": "edward", "teddy": "theodore"},
    **{"jim": "james", "jimmy": "james", "joe": "joseph", "jack": "john", "johnny": "john"},
    **{"tony": "anthony", "tom": "thomas", "mike": "michael", "liz": "elizabeth"},
    **{"maggie": "margaret", "andy": "andrew", "charlie": "charles", "nicky": "nicholas"},
}
# Sudan is not short for South Sudan, as Churchill is for Winston Churchill.
QUALIFIERS = {"north", "south", "east", "west", "northern", "southern", "eastern", "western"}
QUALIFIERS |= {"new", "upper", "lower", "central", "equatorial", "democratic", "deputy", "vice"}
QUALIFIERS |= {"pro", "plus", "sharp", "turbo", "mini", "lite", "ultra", "beta", "preview", "lts"}
SHORTEST_MISSPELT, LEAST_RATIO = 6, 85


class Likeness(IntEnum):
    NONE = 0
    LOOSE = 1
    """Alike once initials, nicknames and misspellings are allowed for."""
    PART = 2
    """One has all the words of the other."""
    BUT_FOR_SUFFIX = 3
    SAME = 4


class _Name(NamedTuple):
    parts: tuple[str, ...]
    suffix: str | None
    """A generation or a regnal number, such as "jr" or "iii"."""
    version: tuple[str, ...]
    """What tells one of a series from the next: all from the first number on, or a last letter."""
    aside: tuple[str, ...]
    """The words in brackets."""


def identify(name: str, holders: Iterable[str]) -> str | None:
    """The holder that `name` is most like, or None if it is like none or as like two."""
    scores = {holder: likeness(name, holder) for holder in holders}
    if name in scores:
        return name
    best = max(scores.values(), default=Likeness.NONE)
    found = [holder for holder, score in scores.items() if score == best]
    return found[0] if best and len(found) == 1 else None


def respell(
    names: Iterable[str],
    holders: Iterable[str],
    aliases: Mapping[str, str] | None = None,
    exact: bool = False,
) -> dict[str, str]:
    """Each of `names` as `holders` spell it, or unchanged if they lack it.

    A holder goes only to the name that is most like it, so that a list with John Adams and John
    Quincy Adams keeps them apart even if `holders` has just one of them.
    """
    key = tidy if exact else _words
    meanings = [(key(alias), full) for alias, full in (aliases or {}).items()]

    def unalias(name: str) -> str:
        return tidy(next((full for alias, full in meanings if alias == key(name)), name))

    meant = {name: unalias(name) for name in names}
    spelt = {unalias(holder): holder for holder in holders}
    if exact:
        return {name: spelt.get(text, name) for name, text in meant.items()}
    found = {name: identify(text, spelt) for name, text in meant.items()}
    scores = {name: likeness(meant[name], text) for name, text in found.items() if text}
    result = {}
    for name, text in found.items():
        rivals = (score for other, score in scores.items() if found[other] == text)
        result[name] = spelt[text] if text and scores[name] == max(rivals) else name
    return result


def named_in(text: str, holders: Iterable[str]) -> list[str]:
    """The holders whose names stand in `text`, unless only as part of a longer one's."""
    said = f" {' '.join(_words(text))} "
    found = []
    for holder in sorted(dict.fromkeys(holders), key=len, reverse=True):
        name = " ".join(_words(holder))
        if name and f" {name} " in said:
            found.append(holder)
            said = said.replace(f" {name} ", " | ")
    return found


@lru_cache(maxsize=16384)
def likeness(one: str, other: str) -> Likeness:
    a, b = sorted((_parse(one), _parse(other)), key=lambda name: len(name.parts))
    if not a.parts or are_distinct(one, other):
        return Likeness.NONE
    if sorted(a.parts) == sorted(b.parts) or "".join(a.parts) == "".join(b.parts):
        return Likeness.SAME if a.suffix == b.suffix else Likeness.BUT_FOR_SUFFIX
    if set(a.parts) < set(b.parts) and any(len(part) > 2 for part in a.parts):
        return Likeness.PART
    is_acronym = len(b.parts) > 2 and a.parts == ("".join(part[0] for part in b.parts),)
    return Likeness.LOOSE if is_acronym or _loosely_within(a.parts, b.parts) else Likeness.NONE


def are_distinct(one: str, other: str) -> bool:
    """Whether something says that two names differ, however much else they share."""
    a, b = sorted((_parse(one), _parse(other)), key=lambda name: len(name.parts))
    if any(x and y and x != y for x, y in zip(a[1:], b[1:], strict=True)):
        return True
    if sorted(a.parts) == sorted(b.parts) or "".join(a.parts) == "".join(b.parts):
        return False
    beside = {x for pair in pairwise(b.parts) if set(pair) & set(a.parts) for x in pair}
    is_qualified = not QUALIFIERS.isdisjoint(beside - set(a.parts))
    return is_qualified or _middle_initials_differ(a.parts, b.parts)


def _middle_initials_differ(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """As in George W. Bush and George H. W. Bush."""
    return len(short) > 2 and 1 in (len(short[1]), len(long[1])) and short[1][0] != long[1][0]


def _loosely_within(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Whether the last names agree, and the other names of `short` come in order in `long`."""
    given = iter(long[:-1])
    return _spelt_alike(short[-1], long[-1]) and all(
        any(_same_given_name(part, other) for other in given) for part in short[:-1]
    )


def _same_given_name(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    # "Paul" does not stand for "Paula", as "P." and "Ron" do for "Paula" and "Ronald".
    clipped = long.startswith(short) and (len(short) == 1 or len(long) - len(short) > 2)
    return (
        clipped
        or NICKNAMES.get(one, one) == NICKNAMES.get(other, other)
        or _spelt_alike(one, other)
    )


def _spelt_alike(one: str, other: str) -> bool:
    long_enough = min(len(one), len(other)) >= SHORTEST_MISSPELT
    is_close = long_enough and one.isalpha() and ratio(one, other) >= LEAST_RATIO
    return one == other or (is_close and is_respelling(one, other))


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    spelt_out = re.sub(r"(?<=\w)#", " sharp ", text.lower().replace("+", " plus "))
    return tuple(words(re.sub(r"\bv(?=\d)", "", spelt_out).translate(PLAIN_LETTERS)))


@lru_cache(maxsize=4096)
def _parse(name: str) -> _Name:
    parts = _words(re.sub(r"\([^()]*\)|\b[FC]\.[CF]\b", " ", name)) or _words(name)
    while len(parts) > 1 and parts[0] in TITLES:
        parts = parts[1:]
    parts = tuple(part for part in parts if part not in CLUB_LETTERS) or parts
    suffix = None
    if len(parts) > 1 and (parts[-1] in GENERATIONS or REGNAL_NUMBER.fullmatch(parts[-1])):
        parts, last = parts[:-1], parts[-1]
        suffix = GENERATIONS.get(last, last)
    if numbered := re.search(r"\d.*", " ".join(parts)):
        version = re.findall(r"\d+|[^\W\d]+", numbered[0])
    else:
        version = [part for part in ([suffix] if suffix else parts[1:][-1:]) if len(part) == 1]
    aside = _words(" ".join(re.findall(r"\(([^()]*)\)", name)))
    return _Name(parts, suffix, tuple(version), aside)
