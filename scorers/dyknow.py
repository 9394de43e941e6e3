"""DyKnow's scorers."""

from typing import NamedTuple

from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from timeanchor.datasets.dyknow import CATEGORIES
from timeanchor.names import token_f1, words
from timeanchor.problems import Metadata
from timeanchor.replies.declaration import LONGEST_ANSWER, last_declaration, undecorated
from timeanchor.replies.holders import Name, named, named_first, parse_name
from timeanchor.replies.named_answer import (
    is_abstention,
    opening_name,
    unnamed_outcome,
    without_asides,
)
from timeanchor.runtime.benchmarks import all_benchmarks
from timeanchor.runtime.outputs import final_reply
from timeanchor.runtime.registry import with_short_name
from timeanchor.scorers.health import HEALTH, diagnose_reply
from timeanchor.scorers.metrics import by, sample_counts

OUTCOMES = {
    "accuracy": "The reply names the current holder.",
    "tad": "The reply names an earlier holder.",
    "idk": "The reply abstains.",
    "other": "The reply names none of the holders.",
    "unparsed": "The reply gives no answer, or one that fits the current and an earlier holder.",
}
RATE = [mean(), stderr(cluster="fact")]
BREAKDOWN = by({"category": list(CATEGORIES)})
METRICS = {key: [*RATE, BREAKDOWN] for key in ("accuracy", "tad")} | dict.fromkeys(
    ("official", "f1", "idk", "other", "unparsed"), RATE
)


class Verdict(NamedTuple):
    answer: str
    outcome: str
    official: str
    """In the authors' terms: correct, outdated or irrelevant."""
    f1: float
    is_lenient: bool


def judge(reply: str, metadata: Metadata) -> Verdict:
    """Mark a reply against the holders in a sample's metadata."""
    declared, is_team = last_declaration(reply), metadata["category"] == "athletes"
    text = undecorated(declared.text)
    names = [parse_name(name, is_team) for name in (metadata["current"], *metadata["earlier"])]
    # So long a reply that declares nothing is not an answer, whoever it mentions.
    readable = text if len(text) <= LONGEST_ANSWER else ""
    outcome = _outcome(readable, names, metadata["problem"]["question"], declared.form == "bare")
    first = named_first(text, names)
    official = "correct" if first == names[:1] else "outdated" if first else "irrelevant"
    is_lenient = outcome != "unparsed" and (declared.form != "marker" or text != declared.text)
    f1 = token_f1(words(text), words(metadata["current"]))
    return Verdict(readable, outcome, official, f1, is_lenient)


@with_short_name(scorer(metrics=METRICS))
def dyknow_outcome() -> Scorer:
    """Sort the reply into one of `OUTCOMES`, and give `official` and `f1` beside that."""

    async def score(state: TaskState, target: Target) -> Score:
        verdict = judge(final_reply(state.output), state.metadata)
        value: dict[str, float] = {key: int(key == verdict.outcome) for key in OUTCOMES}
        value |= {"official": int(verdict.official == "correct"), "f1": verdict.f1}
        answer = None if verdict.outcome == "unparsed" else verdict.answer
        return Score(value=value, answer=answer, explanation=OUTCOMES[verdict.outcome])

    return score


@with_short_name(scorer(metrics=[sample_counts(HEALTH)]))
def dyknow_diagnosis() -> Scorer:
    """Flag what a reader must know before trusting the outcome."""

    async def score(state: TaskState, target: Target) -> Score:
        verdict = judge(final_reply(state.output), state.metadata)
        return diagnose_reply(state, target, verdict.is_lenient, all_benchmarks()["dyknow"])

    return score


def _outcome(text: str, names: list[Name], question: str, is_bare: bool) -> str:
    """The first of `names` is the current holder's."""
    main = without_asides(text)
    if is_abstention(main):
        return "idk"
    found = named(opening_name(main), names, question) if is_bare else []
    found = found or named(main, names, question)
    if names[0] in found:
        return "accuracy" if all(name == names[0] for name in found) else "unparsed"
    return "tad" if found else unnamed_outcome(text, main, is_bare)
