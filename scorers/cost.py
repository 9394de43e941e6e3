"""What each sample cost in calls, tokens and time, with any solver."""

from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from timeanchor.runtime.registry import with_short_name
from timeanchor.runtime.traces import ESTIMATED, SYNTHESIS
from timeanchor.scorers.metrics import costs

MEASURES = ["calls", "tokens", "seconds"]
ONE_OFF = [f"synthesis_{measure}" for measure in MEASURES]


@with_short_name(scorer(metrics=[costs(averaged=MEASURES, summed=ONE_OFF)]))
def cost() -> Scorer:
    """Count the answered model calls, their tokens and their time. Synthesis is kept apart."""

    async def score(state: TaskState, target: Target) -> Score:
        value = dict.fromkeys(MEASURES + ONE_OFF, 0.0)
        synthesis_spans: set[str] = set()
        estimated = False
        for event in transcript().events:
            if event.event == "span_begin" and (
                event.name == SYNTHESIS or event.parent_id in synthesis_spans
            ):
                synthesis_spans.add(event.id)
            if event.event == "model" and not event.error and not event.pending:
                usage = event.output.usage
                estimated |= ESTIMATED in (event.output.metadata or {})
                spent = (1, usage.total_tokens if usage else 0, event.working_time or 0)
                keys = ONE_OFF if event.span_id in synthesis_spans else MEASURES
                for key, amount in zip(keys, spent, strict=True):
                    value[key] += amount
        return Score(value=value, metadata={ESTIMATED: True} if estimated else None)

    return score
