"""Finding which of an office's holders, or of a player's teams, a text names."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from timeanchor.names import is_respelling, tidy, words

TITLES = {"mr", "mrs", "ms", "dr", "sir", "king", "queen", "prince", "emperor", "sheikh", "the"}
TITLES |= {"president", "minister", "premier", "chancellor", "ayatollah", "general", "ceo", "pm"}
TITLES |= {"majesty", "excellency", "hon", "honourable", "chairman", "secretary", "director"}
TEAM_WORDS = re.compile(
    r"\b(?:[A-Z]\.){2,}|\b[A-Z]{2,3}\b|\b(?:F1|Team|Racing|Scuderia|men's|basketball)\b"
)
NUMERAL = re.compile(r"[ivx]+")
JUNIOR = "jr"
SON_OF = {"bin", "ibn"}
# Spellings from another alphabet differ by a letter or two, as Mohamed and Mohammed do.
ALIKE = 0.8
SHORTEST_RESPELT = 5


class Name(NamedTuple):
    written: str
    short: str
    """Without a realm, a peerage or a word such as FC."""
    words: list[str]
    is_regnal: bool
    """Whether its bearer goes by the first word, as a monarch does."""

    @property
    def head(self) -> str:
        return self.words[0 if self.is_regnal else -1]


class _Word(NamedTuple):
    text: str
    is_capital: bool
    is_joined: bool
    """Whether it may go on with the name that the word before is part of."""


@lru_cache(maxsize=4096)
def parse_name(written: str, is_team: bool) -> Name:
    if is_team:
        name = tidy(TEAM_WORDS.sub(" ", written)) or written
        return Name(written, name, words(name), False)
    name, of, _ = re.sub(r"^(City of|King|Prince) |,.*", "", written).partition(" of ")
    parts = words(name)
    is_numbered = len(parts) > 1 and bool(NUMERAL.fullmatch(parts[1])) and "." not in name
    is_regnal = bool(of or is_numbered or SON_OF.intersection(parts))
    if not is_regnal and len(parts) > 1 and NUMERAL.fullmatch(parts[-1]):
        parts.pop()
    return Name(written, name, parts, is_regnal)


def named_first(text: str, names: Sequence[Name]) -> list[Name]:
    """DyKnow's rule: the names that start earliest, spelt exactly as listed but for case.

    Each is sought whole, then in short, then by its last word. Upstream has a parser choose
    that word.
    """
    starts, lower = [], text.lower()
    for name in names:
        parts = name.short.split()
        last = name.short if _numeral(name.words, 0) and name.is_regnal else parts[-1]
        present = (form for form in (name.written, name.short, last) if form.lower() in lower)
        forms = map(re.escape, present)
        found = (re.search(rf"(?<!\w){form}(?!\w)", text, re.I) for form in forms)
        starts.append(next((match.start() for match in found if match), len(text)))
    first = min(starts)
    return [name for name, start in zip(names, starts, strict=True) if start == first < len(text)]


def named(text: str, names: Sequence[Name], question: str) -> list[Name]:
    """Every name that `text` gives and does not deny. A namesake does not count.

    Args:
        text: An answer.
        names: The holders, with the current one first.
        question: A word of this does not name a holder by itself, as "Ford" does not.
    """
    said, asked = _split(text), set(words(question))
    mentions = [
        (name, places)
        for name in names
        for places in _mentions(said, name)
        if not {said[at].text for at in places} <= asked
    ]
    for at in (at for at, word in enumerate(said[1:]) if word.text == JUNIOR):
        # Where father and son both held the office, the junior is the later.
        for father in [mention for mention in mentions if at in mention[1]][1:]:
            mentions.remove(father)
    # "Nawaz Sharif" does not also name Shehbaz Sharif.
    fullest = [name for name, own in mentions if not any(own < other for _, other in mentions)]
    return fullest or ([] if set(words(text)) <= asked else _shortened(text, names))


def _split(text: str) -> list[_Word]:
    found: list[_Word] = []
    has_case = text != text.lower()
    for gap, written in re.findall(r"([\W_]*)([^\W_]+)", tidy(text.replace("\n", "|"))):
        after_initial = bool(found) and len(found[-1].text) == 1
        is_joined = bool(found) and not gap.strip(" -'’\"“”" + "." * after_initial)
        is_capital = not (has_case and written[0].islower())
        found.append(_Word("".join(words(written)), is_capital, is_joined))
    return found


def _mentions(said: Sequence[_Word], name: Name) -> Iterator[set[int]]:
    """For each mention, where its words are."""
    texts, reach = [word.text for word in said], len(name.words)
    for at, word in enumerate(said):
        if not _is_alike(word.text, name.head):
            continue
        near = range(max(at - reach, 0), min(at + reach + 1, len(said)))
        others = [own for own in name.words if own != name.head]
        places = {at} | {i for i in near if any(_is_alike(texts[i], own) for own in others)}
        if len(places) == 1 and not word.is_capital:
            continue
        if "not" in texts[max(min(places) - 1, 0) : min(places)]:
            continue
        is_other = _is_other_monarch if name.is_regnal else _has_other_given_name
        if not is_other(said, at, name):
            yield places


def _is_other_monarch(said: Sequence[_Word], at: int, name: Name) -> bool:
    texts = [word.text for word in said]
    if at and texts[at - 1] in {*SON_OF, "al"}:
        return True
    for detail in (_numeral, _father):
        given, own = detail(texts, at), detail(name.words, 0)
        if given and own and given != own:
            return True
    return False


def _numeral(parts: Sequence[str], at: int) -> str:
    return next((part for part in parts[at + 1 : at + 2] if NUMERAL.fullmatch(part)), "")


def _father(parts: Sequence[str], at: int) -> str:
    """His initial, which spellings keep."""
    return parts[at + 2][:1] if at + 2 < len(parts) and parts[at + 1] in SON_OF else ""


def _has_other_given_name(said: Sequence[_Word], at: int, name: Name) -> bool:
    """Initials decide, since Joseph may be Joe. A junior is often listed under a nickname."""
    if len(name.words) == 1 or any(word.text == JUNIOR for word in said[at + 1 : at + 2]):
        return False
    initials = set()
    while said[at].is_joined and said[at - 1].is_capital and said[at - 1].text not in TITLES:
        at -= 1
        initials.add(said[at].text[:1])
    return bool(initials) and initials.isdisjoint(own[0] for own in name.words[:-1])


def _shortened(text: str, names: Sequence[Name]) -> list[Name]:
    """The names of which all of `text` is a part, or the initials: "Lula", "PSG"."""
    said = {word for word in words(text) if word not in TITLES}
    if not any(len(word) > 1 and word != "al" for word in said):
        return []
    return [
        name
        for name in names
        if said <= set(name.words)
        or (len(name.words) > 2 and said == {"".join(word[0] for word in name.words)})
    ]


def _is_alike(one: str, other: str) -> bool:
    if one == other:
        return True
    if min(len(one), len(other)) < SHORTEST_RESPELT or one[0] != other[0]:
        return False
    return SequenceMatcher(None, one, other).ratio() >= ALIKE and is_respelling(one, other)
