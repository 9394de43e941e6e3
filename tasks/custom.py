"""An Inspect task from the items that a user brings."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Scorer

from timeanchor.errors import InputError
from timeanchor.facts.question_types import QUESTION_TYPES
from timeanchor.lm_eval.item import ANSWER_KEY, AnswerKey, TaskItem
from timeanchor.lm_eval.matching import Matching
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.default_model import task_model
from timeanchor.runtime.settings import MOST_RETRIES
from timeanchor.runtime.traces import READING
from timeanchor.scorers.cost import cost
from timeanchor.scorers.yaml_task import yaml_diagnosis, yaml_outcome
from timeanchor.seeding import digest
from timeanchor.solvers import cot
from timeanchor.solvers.single_call import generate


def custom_task(
    items: Sequence[TaskItem],
    *,
    name: str | None = None,
    version: str,
    matching: Matching | None = None,
    settings: Mapping[str, Any] | None = None,
    scorers: Sequence[Scorer] = (),
    metadata: Mapping[str, Any] | None = None,
) -> Task:
    """Multiple choice, or with `matching` free answers."""
    has_tad = any(item.drift for item in items)
    # A comparison resumes by the samples' digests, so they cover all that shapes a score.
    shared = digest(settings, (metadata or {}).get("yaml_version"))
    return Task(
        dataset=MemoryDataset([_sample(i, matching, has_tad, shared) for i in items], name=name),
        solver=generate() if matching else cot(),
        scorer=[yaml_outcome(), yaml_diagnosis(), cost(), *scorers],
        model=task_model(),
        config=GenerateConfig(max_retries=MOST_RETRIES, **(settings or {})),
        display_name=name,
        version=version,
        metadata={**READING, **(metadata or {})},
    )


def _sample(item: TaskItem, matching: Matching | None, has_tad: bool, shared: str) -> Sample:
    marking = AnswerKey(options=item.options, drift=item.drift, has_tad=has_tad, matching=matching)
    about: dict[str, Any] = {
        ANSWER_KEY: marking.model_dump(exclude_none=True),
        "state": item.cluster or str(item.id),
    }
    if item.evidence:
        problem = ChoiceProblem(
            question=item.question, options=item.options, evidence=item.evidence
        )
        about["problem"] = problem.model_dump()
    if item.type is not None:
        if item.type not in QUESTION_TYPES:
            raise InputError(
                f"The question with id {item.id!r} has the type {item.type!r}. "
                f"Choose from: {', '.join(QUESTION_TYPES)}."
            )
        about["type"] = item.type
    prompt = item.render()
    return Sample(
        id=item.id,
        input=prompt,
        target=item.answers if item.answers[1:] else item.answers[0],
        metadata={"digest": digest(prompt, item.answers, about, shared), **about},
    )
