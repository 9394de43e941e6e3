"""The two calls for a multiple-choice question. Neither sees the evidence, or is ever repeated."""

import re
from itertools import cycle
from typing import NamedTuple

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser

from timeanchor.conflicts.query import Label, read_label
from timeanchor.facts.matching import named_in
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.calls import call_model, reply_text, was_cut_off
from timeanchor.runtime.prompts import PLACEHOLDER, Prompts
from timeanchor.time.parser import is_time, split_periods

TURN_BREAK = re.compile(r"^---[ \t]*$", re.M)
# A new line, or the end of one entry in "Al Ash (1950-1956); Ed Elm (1956-1961)".
ENTRY_BREAK = re.compile(r"\n|(?<=\d{4}\))[,;] +(?=[^\W\d_a-z])")
# Code that is quadratic in the terms must not be held up by a model that loops.
MOST_LINES = 100


class Recollection(NamedTuple):
    lines: list[str]
    is_readable: bool
    """Whether it gives years, or says that it knows none."""


async def label_question(problem: ChoiceProblem, prompts: Prompts) -> Label | None:
    return read_label(await _converse(prompts, "query", question=problem.question))


async def recall(problem: ChoiceProblem, label: Label | None, prompts: Prompts) -> Recollection:
    """Ask for the years of the anchor and the options: all that the answer rests on."""
    # Years among the options would only prompt the model to remember those.
    names = [text for text in problem.candidates.values() if not is_time(text)]
    if names and label and not is_time(label.anchor):
        names += named_in(problem.question, [label.anchor])
    # Small models date a list in its order, which must not depend on the options' letters.
    listed = "\n" + prompts("names", names="; ".join(sorted(set(names)))) if names else ""
    reply = await _converse(prompts, "recall", question=problem.question, names=listed)
    lines = list(dict.fromkeys(filter(str.strip, ENTRY_BREAK.split(reply))))[:MOST_LINES]
    dated = [line for line in lines if split_periods(line).periods]
    return Recollection(dated, bool(dated) or "unknown" in reply.lower())


async def _converse(prompts: Prompts, name: str, **values: str) -> str:
    # The turns are divided first, so that a line of dashes in a question stays text.
    turns = [
        PLACEHOLDER.sub(lambda found: values[found[1]], turn.strip())
        for turn in TURN_BREAK.split(prompts.texts[name])
    ]
    speakers = cycle((ChatMessageUser, ChatMessageAssistant))
    messages: list[ChatMessage] = [next(speakers)(content=turn) for turn in turns]
    output = await call_model(messages)
    text = reply_text(output)
    # A line that was cut off could pass the first half of 1997 for a year.
    return text.rpartition("\n")[0] if was_cut_off(output) else text
