"""Having a model find the dated claims in passages, and keeping those that the text bears out."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from inspect_ai.util import store_as
from pydantic import Field

from timeanchor.conflicts.passages import Change, Reading, ground
from timeanchor.files.items import is_nothing
from timeanchor.names import tidy, words
from timeanchor.problems import Passage
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import CallTrace
from timeanchor.time.parser import is_ongoing, without_dates

PASSAGES_A_CALL = 20
# Judging is quadratic in the claims, and must not be held up by a model that loops.
MOST_CLAIMS = 40


class Holder(Part):
    quote: str
    name: str
    tense: Literal["past", "present"] = Field(description='"present" if they are said to hold it')
    began: str | None
    ended: str | None
    during: str | None = Field(description="another time at which they are said to have held it")

    def events(self) -> list[tuple[Change, str]]:
        goes_on = is_ongoing(self.ended or "") and words(self.ended or "") != ["today"]
        told: list[tuple[Change, str | None]] = [
            ("began", self.began),
            ("ended", None if goes_on else self.ended),
            ("held", self.during),
            ("held", "now" if goes_on or self.tense == "present" else None),
        ]
        return [(change, when) for change, when in told if when and not is_nothing(when)]


class PassageHolders(Part):
    passage: int = Field(description="its number")
    holders: list[Holder]


class Extraction(Form):
    """Hand in the holders that each passage tells of."""

    tool_name = "submit_claims"
    passages: list[PassageHolders]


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
    )


async def _read(
    question: str, passages: Sequence[Passage], places: list[int], prompts: Prompts, tools: bool
) -> Reading:
    # Shown the question's date or a passage's own, a model passes it off as an event's.
    question = without_dates(question, "some date")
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
    if not tries:
        return Reading(faults=dict.fromkeys(places, "the model gave no usable reply"))
    return _mended(tries[0], tries[-1])


def _mended(first: Reading, second: Reading) -> Reading:
    """Take a passage's second reading where it mends a fault, and not by dropping sound claims."""
    before, after = (Counter(event.passage for event in own.events) for own in (first, second))
    better = {n for n in first.faults if n not in second.faults and after[n] >= before[n]}
    events = [event for event in first.events if event.passage not in better]
    events += [event for event in second.events if event.passage in better]
    faults = {place: fault for place, fault in first.faults.items() if place not in better}
    return Reading(sorted(events, key=lambda event: event.passage), faults)


def _grounded(
    result: Extraction, passages: Sequence[Passage], places: list[int], is_cut: bool
) -> Reading:
    reading = Reading(faults=dict.fromkeys(places, "it is missing from the reply"))
    claims: dict[int, list[tuple[str, str, Change, str]]] = {}
    undated: dict[int, str] = {}
    for entry in result.passages:
        if 1 <= entry.passage <= len(places):
            told = [
                (own.quote, own.name, *event) for own in entry.holders for event in own.events()
            ]
            claims.setdefault(places[entry.passage - 1], []).extend(told)
            names = {own.name for own in entry.holders} - {name for _, name, *_ in told}
            undated |= {places[entry.passage - 1]: min(names)} if names else {}
    for place, found in claims.items():
        del reading.faults[place]
        if len(found) > MOST_CLAIMS:
            reading.faults[place] = f"it has over {MOST_CLAIMS} claims"
        for claim in found[:MOST_CLAIMS]:
            try:
                event = ground(place, passages[place], *claim)
            except ValueError as error:
                reading.faults[place] = str(error)
            else:
                reading.events += [event] if event not in reading.events else []
    for place, name in undated.items():
        reading.faults.setdefault(place, f"{name!r:.80} is listed with no date, in the past tense")
    if is_cut and claims:
        reading.faults[list(claims)[-1]] = "the reply was cut off"
    return reading
