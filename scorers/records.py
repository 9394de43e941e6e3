"""How an item travels in an Inspect sample.

Its `digest` lets a report tell two items with one id apart, since a log's index cuts long text.
"""

from typing import Any

from inspect_ai.solver import TaskState

from timeanchor.datasets.timeconfqa.item import ConflictItem
from timeanchor.datasets.unseentimeqa.item import PlanItem
from timeanchor.problems import ChoiceProblem
from timeanchor.seeding import digest


def item_metadata(item: ConflictItem) -> dict[str, Any]:
    """The public record under `problem`, beside what scorers and references need."""
    return {
        "problem": item.problem.model_dump(),
        "digest": digest(item.problem.model_dump(), item.correct_option, item.wrong_option),
        "complexity": "simple" if item.type.startswith("simple") else "complex",
        "answer_type": "time" if item.type == "simple_time" else "entity",
        **item.model_dump(exclude={"id", "question", "options", "disturbed_knowledge"}),
    }


def plan_metadata(item: PlanItem) -> dict[str, Any]:
    """The public record under `problem`, beside the keys that scores are grouped by."""
    return {
        "problem": item.problem.model_dump(),
        "digest": digest(item.problem.model_dump(), item.answers),
        "level": item.level,
        "question_type": item.question_type,
        "split": item.split_id,
        "depth": item.depth,
        "plan": item.plan,
    }


def item_of(state: TaskState) -> ConflictItem:
    """The whole TimeConfQA item, answers included: for scorers and model-free references only."""
    problem = ChoiceProblem.model_validate(state.metadata["problem"])
    public = {"disturbed_knowledge": problem.evidence, **problem.model_dump(exclude={"evidence"})}
    return ConflictItem.model_validate({"id": state.sample_id, **state.metadata, **public})
