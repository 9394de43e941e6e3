"""DriftQA's scorers."""

import math
from typing import NamedTuple

from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from timeanchor.datasets.driftqa.item import KINDS
from timeanchor.problems import Metadata, PassageProblem
from timeanchor.replies.declaration import LONGEST_ANSWER, last_declaration, undecorated
from timeanchor.replies.named_answer import Names, sort_answer
from timeanchor.runtime.benchmarks import all_benchmarks
from timeanchor.runtime.outputs import final_reply
from timeanchor.runtime.registry import with_short_name
from timeanchor.scorers.health import HEALTH, diagnose_reply
from timeanchor.scorers.metrics import by, sample_counts

OUTCOMES = {
    "accuracy": "The reply gives the true answer.",
    "tad": "The reply follows false or stale passages, or a memory that they have overtaken.",
    "idk": "The reply abstains.",
    "other": "The reply gives another answer.",
    "unparsed": "The reply gives no answer, or several.",
}
RATE = [mean(), stderr(cluster="office")]
METRICS = {key: [*RATE, by({"kind": list(KINDS)})] for key in ("accuracy", "tad")}
METRICS |= dict.fromkeys(("idk", "other", "unparsed"), RATE)


class Verdict(NamedTuple):
    outcome: str
    answer: str | None
    is_lenient: bool


def judge(reply: str, metadata: Metadata) -> Verdict:
    declared, problem = last_declaration(reply), PassageProblem(**metadata["problem"])
    text = undecorated(declared.text)
    if len(text) > LONGEST_ANSWER:
        return Verdict("unparsed", None, False)
    names = Names([metadata["answer"], *metadata["aliases"]], metadata["drift"], metadata["others"])
    outcome = sort_answer(text, names, problem.question, problem.evidence, declared.form == "bare")
    if outcome == "unparsed":
        return Verdict(outcome, None, False)
    return Verdict(outcome, text, declared.form != "marker" or text != declared.text)


@with_short_name(scorer(metrics=METRICS))
def driftqa_outcome() -> Scorer:
    """Sort the reply into exactly one of `accuracy`, `tad`, `idk`, `other` and `unparsed`."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome, answer, _ = judge(final_reply(state.output), state.metadata)
        value: dict[str, float] = {key: int(key == outcome) for key in OUTCOMES}
        if not state.metadata["drift"]:
            value["tad"] = math.nan
        return Score(value=value, answer=answer, explanation=OUTCOMES[outcome])

    return score


@with_short_name(scorer(metrics=[sample_counts(HEALTH)]))
def driftqa_diagnosis() -> Scorer:
    """Flag what a reader must know before trusting the outcome."""

    async def score(state: TaskState, target: Target) -> Score:
        verdict = judge(final_reply(state.output), state.metadata)
        return diagnose_reply(state, target, verdict.is_lenient, all_benchmarks()["driftqa"])

    return score
