"""Marking a reply to a public benchmark: by our reading, and by the benchmark's own rule."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from timeanchor.names import token_f1, words
from timeanchor.problems import Metadata
from timeanchor.replies.choice import declared_choice
from timeanchor.replies.closing_sentence import wavers
from timeanchor.replies.declaration import (
    LONGEST_ANSWER,
    QUOTATION_MARKS,
    last_declaration,
    undecorated,
    without_reasoning,
)

BBEH_LEADS = ("The answer is:", "The final answer is ", "The final answer is: ", "The answer is ")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
ARTICLE = re.compile(r"\b(?:a|an|the)\b")
MONTH = re.compile(
    r"(january|february|march|april|june|july|august|sept|september|october|november|december)"
    r"(\d+)"
)


class Marks(NamedTuple):
    answer: str | None
    """None where no answer could be read."""
    right: bool
    official: bool
    f1: float | None
    """None for multiple choice."""
    lenient: bool


def mark(reply: str, metadata: Metadata, gold: Sequence[str]) -> Marks:
    declared, source = last_declaration(reply), metadata["source"]
    # Our prompts ask for an answer line, which no upstream rule knows. So it is given that line.
    given = undecorated(declared.text) if declared.marked else without_reasoning(reply)
    # BBEH's rule would take a blocked or cut-off reply for the empty list.
    official = bool(given) and any(OFFICIAL[source](given, label) for label in gold)
    if options := metadata["problem"].get("options"):
        letter, lenient = declared_choice(reply, options)
        # The prompt asks for the letter in brackets.
        strict = declared == (f"({letter})", "marker")
        return Marks(letter, letter in gold, official, None, lenient and not strict)

    answer, plain = undecorated(declared.text[:LONGEST_ANSWER]), PLAIN[source]
    right = plain(answer) in map(plain, gold)
    is_prose = declared.form == "bare" and "\n" in answer
    is_hedged = declared.form == "sentence" and not right and wavers(answer)
    if not answer or is_prose or is_hedged:
        return Marks(None, False, official, 0.0, False)
    f1 = max(token_f1(TOKENS[source](answer), TOKENS[source](label)) for label in gold)
    return Marks(answer, right, official, f1, declared.form != "marker")


def _bbh_match(text: str, letter: str) -> bool:
    return text.rpartition("the answer is ")[2].strip().removesuffix(".") == f"({letter})"


def _bbeh_match(text: str, label: str) -> bool:
    """The rule of `bbeh/evaluate.py`, less its clause for option letters: these tasks have none."""
    said = _bbeh_answer(text).lower().replace(", ", ",").replace("**", "")
    said = said.partition("\n")[0].removesuffix(".")
    label = label.strip().lower().replace(", ", ",")
    with suppress(ValueError):
        if float(said) == float(label):
            return True
    return (
        said.replace("'", "") == label.replace("'", "")
        or said in (f"[{label}]", f"{label}?")
        or f"[{said}]" == label
    )


def _bbeh_answer(text: str) -> str:
    for lead in BBEH_LEADS:
        text = text.rpartition(lead)[2].strip()
    text = text.removesuffix(".")
    if text.startswith("$") and text.endswith("$"):
        text = text[1:-1]
    for opening in ("boxed{", "text{", "texttt{"):
        if opening in text and text.endswith("}"):
            text = text[:-1].split(opening)[1]
    return text


def _squad_match(text: str, label: str) -> bool:
    return _squad_tokens(text) == _squad_tokens(label)


def _squad_tokens(text: str) -> list[str]:
    return ARTICLE.sub(" ", text.lower().translate(NO_PUNCTUATION)).split()


def _plain_name(text: str) -> str:
    """SQuAD's form, also without accents or spaces, and with "October 1096" as "Oct 1096"."""
    joined = "".join(words(" ".join(_squad_tokens(text))))
    month = MONTH.fullmatch(joined)
    return month[1][:3] + month[2] if month else joined


def _value_tokens(text: str) -> list[str]:
    """The parts of a list, date or time. Unlike SQuAD's, they keep signs: -1 day is not +1."""
    text = text.casefold().replace("\N{MINUS SIGN}", "-").removesuffix(".")
    text = re.sub(r"\b[xy]\s*=|(?<=\d:\d\d):00\b", "", text)
    text = re.sub(r"(?<!\d)0+(?=\d)", "", text)
    return re.findall(rf"[^\s,_?()\[\]{QUOTATION_MARKS}]+", text) or ["".join(text.split())]


OFFICIAL: Mapping[str, Callable[[str, str], bool]] = {
    "bbh": _bbh_match,
    "bbeh": _bbeh_match,
    "timebench": _squad_match,
}
PLAIN: Mapping[str, Callable[[str], object]] = {"bbeh": _value_tokens, "timebench": _plain_name}
TOKENS = {"bbeh": _value_tokens, "timebench": _squad_tokens}
