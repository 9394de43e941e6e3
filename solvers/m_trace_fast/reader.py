"""Having a model find the dated claims in passages, and keeping those that the text bears out."""

import re
from collections import defaultdict
from collections.abc import Sequence

from timeanchor.conflicts.passages import Reading, read_events
from timeanchor.names import tidy
from timeanchor.problems import Passage
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.m_trace_fast.dialogue import converse
from timeanchor.time.parser import without_dates

PASSAGES_A_CALL = 20
NUMBERED = re.compile(r"^[ *]*(?:Passage )?(\d{1,3})[.:)][ *]+(\S.*)", re.M)


async def read_claims(question: str, passages: Sequence[Passage], prompts: Prompts) -> Reading:
    places = [place for place, passage in enumerate(passages) if passage.text.strip()]
    batches = [places[n : n + PASSAGES_A_CALL] for n in range(0, len(places), PASSAGES_A_CALL)]
    async with AgentGroup() as group:
        jobs = [
            group.start("Passage reader", _read, question, passages, batch, prompts)
            for batch in batches
        ]
    readings = [reading for job in jobs for reading in job()]
    return Reading(
        [event for reading in readings for event in reading.events],
        {place: fault for reading in readings for place, fault in reading.faults.items()},
    )


async def _read(
    question: str, passages: Sequence[Passage], places: list[int], prompts: Prompts
) -> list[Reading]:
    # Shown the question's date or a passage's own, a model passes it off as an event's.
    question = tidy(without_dates(question, "some date"))
    listed = (f"{n}. {tidy(passages[place].text)}" for n, place in enumerate(places, 1))
    reply = await converse(prompts, "extract", question=question, passages="\n".join(listed))
    told = defaultdict(list)
    for number, line in NUMBERED.findall(reply.text):
        told[int(number)].append(line)
    return [
        read_events(place, passages[place], ";".join(told[number]))
        if number in told
        else Reading(faults={place: "it is missing from the reply"})
        for number, place in enumerate(places, 1)
    ]
