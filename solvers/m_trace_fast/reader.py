"""Having a model find the dated claims in passages, and keeping those that the text bears out."""

from collections.abc import Sequence
from typing import Literal

from inspect_ai.util import store_as
from pydantic import Field

from timeanchor.conflicts.passages import Change, Reading, ground
from timeanchor.names import tidy
from timeanchor.problems import Passage
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import CallTrace

PASSAGES_A_CALL = 20
# Judging is quadratic in the claims, and must not be held up by a model that loops.
MOST_CLAIMS = 40


class FoundClaim(Part):
    quote: str
    holder: str
    event: Change
    date: str | None


class PassageClaims(Part):
    passage: int = Field(description="its number")
    claims: list[FoundClaim] = Field(description="empty if it has none")


class Extraction(Form):
    """Hand in the claims of every passage."""

    tool_name = "submit_claims"
    question_asks: Literal["who", "other"] = Field(
        description='"who" if it asks only for the holder at some time, or now'
    )
    question_date: str | None = Field(description="the question's words for that time")
    passages: list[PassageClaims]


async def read_claims(
    question: str, passages: Sequence[Passage], prompts: Prompts, tools: bool
) -> Reading:
    places = [place for place, passage in enumerate(passages) if passage.text.strip()]
    batches = [places[n : n + PASSAGES_A_CALL] for n in range(0, len(places), PASSAGES_A_CALL)]
    async with AgentGroup() as group:
        jobs = [
            group.start("Passage reader", _read, question, passages, batch, prompts, tools)
            for batch in batches
        ]
    readings = [job() for job in jobs]
    return Reading(
        [event for reading in readings for event in reading.events],
        {place: fault for reading in readings for place, fault in reading.faults.items()},
        any(reading.asks_who for reading in readings),
        next((reading.when for reading in readings if reading.when), ""),
    )


async def _read(
    question: str, passages: Sequence[Passage], places: list[int], prompts: Prompts, tools: bool
) -> Reading:
    # The model is not shown when a passage was written, so it cannot pass that off as an event's.
    listed = (f"Passage {n}: {tidy(passages[place].text)}" for n, place in enumerate(places, 1))
    prompt = prompts("extract", question=question, passages="\n\n".join(listed))
    tries: list[Reading] = []
    cuts = store_as(CallTrace).truncated

    def check(result: Extraction) -> None:
        """Send faults back once. After that, what is sound is kept."""
        is_cut = store_as(CallTrace).truncated > cuts
        tries.append(_grounded(result, passages, places, is_cut))
        faults = [f"passage {places.index(p) + 1}: {f}" for p, f in tries[0].faults.items()]
        if faults and len(tries) == 1 and not is_cut:
            raise ValueError("; ".join(faults[:5]))

    await ask("evidence reader", prompt, Extraction, tools, check=check)
    failed = Reading(faults=dict.fromkeys(places, "the model gave no usable reply"))
    return min(reversed(tries), key=lambda own: len(own.faults), default=failed)


def _grounded(
    result: Extraction, passages: Sequence[Passage], places: list[int], is_cut: bool
) -> Reading:
    missing = dict.fromkeys(places, "it is missing from the reply")
    reading = Reading([], missing, result.question_asks == "who", result.question_date or "")
    claims: dict[int, list[FoundClaim]] = {}
    for entry in result.passages:
        if 1 <= entry.passage <= len(places):
            claims.setdefault(places[entry.passage - 1], []).extend(entry.claims)
    for place, found in claims.items():
        del reading.faults[place]
        if len(found) > MOST_CLAIMS:
            reading.faults[place] = f"it has over {MOST_CLAIMS} claims"
        for claim in found[:MOST_CLAIMS]:
            parts = claim.quote, claim.holder, claim.event, claim.date or ""
            try:
                event = ground(place, passages[place], *parts)
            except ValueError as error:
                reading.faults[place] = str(error)
            else:
                reading.events += [event] if event not in reading.events else []
    if is_cut and claims:
        reading.faults[list(claims)[-1]] = "the reply was cut off"
    return reading
