"""Sorting a free answer that is a name: right, drifted, another, none, or several at once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from timeanchor.facts.matching import are_distinct, likeness, named_in
from timeanchor.names import PARTICLES, words
from timeanchor.problems import is_dont_know
from timeanchor.replies.holders import TITLES, named, parse_name
from timeanchor.replies.ids import ABSTENTIONS

ASIDE = re.compile(r"\([^()]*\)|, (?:who|succeeding|replacing|following|after)\b.*")
CANNOT_SAY = re.compile(r"\bI (?:do not|don['’]t|cannot|can['’]t) (?:know|say|tell)\b", re.I)
LONGEST_NAME = 8
NOT_TOLD = re.compile(r"\b(?:no|not enough) information\b|\bcannot be determined\b", re.I)
HEDGE = re.compile(r"\(((?:or|maybe|possibly|perhaps)\b)([^()]*)\)", re.I)
SEPARATOR = re.compile(r"(\bor\b|/|\band\b|[&;,\n])", re.I)
WORD = r"[^\W\d_a-z][\w.'’-]*"
CAPITALISED = re.compile(
    rf"\b{WORD}(?: (?:(?:{'|'.join(sorted(PARTICLES - {'of', 'the'}))}) )*{WORD})*"
)
DESCRIPTIONS = {*TITLES, *PARTICLES, "party", "jr", "sr", "earl", "baron", "lord", "i"}


class Names(NamedTuple):
    """The names that a reply is marked against."""

    right: Sequence[str]
    drift: Sequence[str]
    others: Sequence[str]


def sort_answer(text: str, names: Names, question: str, context: str, is_bare: bool) -> str:
    """One of the five outcomes.

    Args:
        text: The declared answer.
        names: Those that it may give.
        question: A word of this names nobody.
        context: The passages. A surname that two holders share means the one named there.
        is_bare: Whether `text` is the whole reply, as it declared no answer.
    """
    if any(words(text) == words(name) for name in names.right):
        return "accuracy"
    main = without_asides(HEDGE.sub(r"or \2", text))
    if is_abstention(main):
        return "idk"
    main = (opening_name(main) if is_bare else "") or main
    known = [*names.right, *names.drift, *names.others]
    in_play = {names.right[0], *names.drift[:1], *named_in(context, known)}
    found: set[str] = set()
    rivals = []
    pieces = ["or", *SEPARATOR.split(main)]
    for separator, part in zip(pieces[::2], pieces[1::2], strict=True):
        own = _names_in(part, known, question)
        if len({words(name)[-1] for name in own}) == 1:
            own = [name for name in own if name in in_play] or own
        found.update(own)
        rivals += [(separator.lower(), part.strip(" ."))] if not own else []
    if not found:
        return "idk" if NOT_TOLD.search(text) else unnamed_outcome(text, main, is_bare)
    said = {*DESCRIPTIONS, *words(" ".join([question, *found]))}
    if rivals and rivals[0][1] == pieces[1].strip(" .") and pieces[2:]:
        # The first part has no separator before it, so it takes the one after it.
        rivals[0] = (pieces[2].lower(), rivals[0][1])
    is_list = any(_is_rival(*rival, said, found) for rival in rivals)
    for outcome, group in zip(("accuracy", "tad", "other"), names, strict=True):
        if found <= set(group) and not is_list:
            return outcome
    return "unparsed"


def without_asides(text: str) -> str:
    return ASIDE.sub("", text) if words(ASIDE.sub("", text)) else text


def is_abstention(text: str) -> bool:
    return is_dont_know(text) or words(text) in ABSTENTIONS


def unnamed_outcome(text: str, main: str, is_bare: bool) -> str:
    """For an answer with no known name in it. `main` is `text` without its asides."""
    if CANNOT_SAY.search(text):
        return "idk"
    length = len(words(main))
    return "unparsed" if not length or (is_bare and length > LONGEST_NAME) else "other"


def opening_name(reply: str) -> str:
    """The first line, if it is all capitalised words: what follows then only explains it."""
    line = next((line for line in reply.splitlines() if words(line)), "")
    return "" if any(word[0].islower() for word in line.split()) else line


def _names_in(part: str, known: Sequence[str], question: str) -> list[str]:
    if not words(part):
        return []
    if same := [name for name in known if words(name) == words(part)]:
        return same
    # A number has no surname, and API 2.1 is not API 2.1.3.
    numbered = [name for name in known if re.search(r"\d", name)]
    people = [parse_name(name, False) for name in known if name not in numbered and words(name)]
    runs = [run for run in CAPITALISED.findall(part) if not set(words(run)) <= set(words(question))]
    mentioned = (name.written for name in named(part, people, question))
    found = [name for name in mentioned if not _is_another(name, runs or [part])]
    for name in numbered:
        whole = r"(?<![\w.])" + r"\W*".join(words(name)) + r"(?![.-]?\d|\w)"
        found += [name] if re.search(whole, part, re.I) or likeness(part, name) else []
    if found or "not" in words(part):
        return found
    # William Clinton is Bill Clinton, and Carlos Salinas is Carlos Salinas de Gortari.
    return [name for name in known if any(likeness(run, name) for run in runs if " " in run)]


def _is_another(name: str, runs: Sequence[str]) -> bool:
    """Whether each run of capitals that looks like the name is, on a closer look, a neighbour's."""
    alike = [_from_name(run, name) for run in runs if set(words(run)) & set(words(name))]
    return bool(alike) and all(are_distinct(run, name) for run in alike)


def _from_name(run: str, name: str) -> str:
    """The run without the titles that open it, which would pass for given names."""
    titles = TITLES - set(words(name))
    parts = run.split()
    opening = [place for place, part in enumerate(parts[:-1]) if set(words(part)) <= titles]
    return " ".join(parts[max(opening, default=-1) + 1 :])


def _is_rival(separator: str, part: str, said: set[str], found: set[str]) -> bool:
    """Whether a part with no known name offers another answer, and does not describe the first."""
    is_numeric = any(re.search(r"\d", name) for name in found)
    new = [
        word
        for word in part.split()
        if (word[0].isupper() or (is_numeric and word[0].isdigit())) and set(words(word)) - said
    ]
    if separator in ("or", "/"):
        return bool(new) or part.islower() or (is_numeric and part[:1].isdigit())
    is_whole = len(new) == len([word for word in part.split() if word not in PARTICLES])
    return is_whole and len(new) > (separator == "," and not is_numeric)
