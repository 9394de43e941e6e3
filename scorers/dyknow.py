"""DyKnow's scorers."""

import re
from typing import NamedTuple

from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from timeanchor.datasets.dyknow import CATEGORIES
from timeanchor.names import token_f1, words
from timeanchor.problems import Metadata, is_dont_know
from timeanchor.replies.declaration import LONGEST_ANSWER, last_declaration, undecorated
from timeanchor.replies.holders import Name, named, named_first, parse_name
from timeanchor.replies.ids import ABSTENTIONS
from timeanchor.runtime.benchmarks import all_benchmarks
from timeanchor.runtime.outputs import final_reply
from timeanchor.runtime.registry import with_short_name
from timeanchor.scorers.health import HEALTH, diagnose
from timeanchor.scorers.metrics import by, sample_counts

OUTCOMES = {
    "accuracy": "The reply names the current holder.",
    "tad": "The reply names an earlier holder.",
    "idk": "The reply abstains.",
    "other": "The reply names none of the holders.",
    "unparsed": "The reply gives no answer, or one that fits the current and an earlier holder.",
}
ASIDE = re.compile(r"\([^()]*\)|, (?:who|succeeding|replacing|following|after)\b.*")
CANNOT_SAY = re.compile(r"\bI (?:do not|don['’]t|cannot|can['’]t) (?:know|say|tell)\b", re.I)
LONGEST_NAME = 8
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
        result = diagnose(state, verdict.is_lenient, {}, None, traced=False)
        declared = all_benchmarks()["dyknow"]
        result.metadata = {"references": declared.expected_scores(state.metadata, target.target)}
        return result

    return score


def _outcome(text: str, names: list[Name], question: str, is_bare: bool) -> str:
    """The first of `names` is the current holder's."""
    main = ASIDE.sub("", text) if words(ASIDE.sub("", text)) else text
    if is_dont_know(main) or words(main) in ABSTENTIONS:
        return "idk"
    found = named(_opening_name(main), names, question) if is_bare else []
    found = found or named(main, names, question)
    if names[0] in found:
        return "accuracy" if all(name == names[0] for name in found) else "unparsed"
    if found:
        return "tad"
    if CANNOT_SAY.search(text):
        return "idk"
    length = len(words(main))
    return "unparsed" if not length or (is_bare and length > LONGEST_NAME) else "other"


def _opening_name(reply: str) -> str:
    """The first line, if it is all capitalised words: what follows then only explains it."""
    line = next((line for line in reply.splitlines() if words(line)), "")
    return "" if any(word[0].islower() for word in line.split()) else line
