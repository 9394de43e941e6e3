"""What each model-free reference would score on a sample.

The diagnostic scorers store this, so that a report has a floor and a ceiling for any log.
A reference that picks at random is given its expected score.
"""

from collections.abc import Collection, Sequence

from timeanchor.datasets.timeconfqa.item import ConflictItem
from timeanchor.datasets.timeconfqa.references import against_evidence, from_evidence, from_truth
from timeanchor.errors import InputError
from timeanchor.problems import PlanProblem
from timeanchor.scheduling.logistics.oracle import known_ids, last_vehicle, locate


def conflict_references(item: ConflictItem) -> dict[str, float]:
    shortlists = {
        "oracle": from_truth(item),
        "guess": list(item.problem.candidates),
        "trust_evidence": from_evidence(item),
        "anti_evidence": against_evidence(item),
    }
    return {name: _chance(picks, [item.correct_option]) for name, picks in shortlists.items()}


def plan_references(problem: PlanProblem, level: str, gold: Collection[str]) -> dict[str, float]:
    shortlists = {"guess": known_ids(problem)}
    try:
        shortlists["last_vehicle"] = [last_vehicle(problem)]
        shortlists["oracle"] = locate(problem, level)[:1]
    except InputError:
        # The rule-based readers know the official and generated wording, not a user's own.
        pass
    return {name: _chance(picks, gold) for name, picks in shortlists.items()}


def _chance(picks: Sequence[str], gold: Collection[str]) -> float:
    return sum(pick in gold for pick in picks) / max(len(picks), 1)
