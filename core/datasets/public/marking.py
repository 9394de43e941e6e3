"""Marking a reply to a public benchmark: by our reading, and by the benchmark's own rule."""

import re
import string
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from timeanchor.names import tidy, token_f1, words
from timeanchor.problems import Metadata
from timeanchor.replies.choice import declared_choice
from timeanchor.replies.closing_sentence import wavers
from timeanchor.replies.declaration import (
    LONGEST_ANSWER,
    QUOTATION_MARKS,
    Declaration,
    last_declaration,
    undecorated,
    without_reasoning,
)
from timeanchor.time.clock import CLOCK, clock_text, minutes_in

BBEH_LEADS = ("The answer is:", "The final answer is ", "The final answer is: ", "The answer is ")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
YES_OR_NO = {"true": "yes", "false": "no"}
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

    marks, tokens = _free_answer(declared, gold, PLAIN[source]), TOKENS[source]
    scores = (token_f1(tokens(marks.answer), tokens(label)) for label in gold if marks.answer)
    return marks._replace(official=official, f1=max(scores, default=0.0))


def mark_own(reply: str, question: str, gold: Sequence[str]) -> Marks:
    """Mark a reply against a user's answers, which come with no rule of their own."""
    units = {word.removesuffix("s") for word in words(question)} - {"or", "and", "to"}
    return _free_answer(last_declaration(reply), gold, lambda text: _own_tokens(text, units))


def _free_answer(
    declared: Declaration, gold: Sequence[str], plain: Callable[[str], object]
) -> Marks:
    answer = undecorated(declared.text[:LONGEST_ANSWER])
    right = plain(answer) in map(plain, gold)
    is_prose = declared.form == "bare" and "\n" in answer
    is_hedged = declared.form == "sentence" and not right and wavers(answer)
    if not answer or is_prose or is_hedged:
        return Marks(None, False, False, None, False)
    return Marks(answer, right, False, None, declared.form != "marker")


def _own_tokens(text: str, units: Collection[str]) -> list[str]:
    """With times on the 24-hour clock, and no unit that the question has already named."""
    timed = CLOCK.sub(lambda t: " ".join(map(clock_text, minutes_in(t[0]))) or t[0], tidy(text))
    bare = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b|^(?:the|at) ", "", timed.casefold())
    # Zeros lead only a whole number: 1.05 is not 1.5.
    bare = re.sub(r"(?<![\d.:])0+(?=\d)", "", bare.replace("\N{MINUS SIGN}", "-").rstrip(".!"))
    tokens = re.findall(rf"[^\s,;()\[\]{QUOTATION_MARKS}]+", bare)
    if len(tokens) == 2 and tokens[0][-1].isdigit() and tokens[1].removesuffix("s") in units:
        tokens.pop()
    return [YES_OR_NO.get(token, token) for token in tokens] or [text]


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
