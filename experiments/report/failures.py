"""A few wrong answers, as timelines: memory against evidence, or a schedule."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from inspect_ai.log import EvalSample

from timeanchor.errors import InputError
from timeanchor.experiments.report.arms import Arm, ItemSet
from timeanchor.experiments.report.document import Bar, Failure, Lane
from timeanchor.experiments.report.logs import Record
from timeanchor.experiments.report.samples import read_sample
from timeanchor.experiments.report.tables import STAGES
from timeanchor.facts.timeline import Term
from timeanchor.problems import PlanProblem
from timeanchor.runtime.traces import MemoryCheck
from timeanchor.scheduling.logistics.oracle import simulate
from timeanchor.scorers.memory_stage import identify

MOST_FAILURES = 4
MOST_LANES = 8

Drawing = tuple[list[Lane], dict[str, int]]


def failures(items: ItemSet) -> list[Failure]:
    """The first wrong answers, taking the arms in turn. Those with a trace to show come first."""
    if items.task not in ("timeconfqa", "unseentimeqa"):
        return []
    arms = sorted(items.methods or items.arms, key=lambda arm: not set(STAGES) & set(arm.keys))
    turns = chain.from_iterable(zip_longest(*map(_wrong, arms)))
    return [_failure(*pair) for pair in islice(filter(None, turns), MOST_FAILURES)]


def _wrong(arm: Arm) -> Iterator[tuple[Arm, Record]]:
    wrong = list({r.id: r for r in arm.scored if r.scores.get("accuracy") == 0}.values())
    # A drift or a wrong place shows more than an abstention or an unreadable reply.
    wrong.sort(key=lambda r: (r.scores["unparsed"] or r.scores["idk"], not r.scores.get("tad")))
    return ((arm, record) for record in wrong[:MOST_FAILURES])


def _failure(arm: Arm, record: Record) -> Failure:
    sample = read_sample(record.log, record.id, record.epoch)
    problem, scores = sample.metadata["problem"], list((sample.scores or {}).values())
    options, answered = problem.get("options", {}), scores[0].answer or "nothing readable"
    expected = sample.target if isinstance(sample.target, str) else " or ".join(sample.target)
    lanes, marks = _memory_and_evidence(sample, answered) if options else _schedule(sample)
    return Failure(
        arm=arm.label,
        log=str(record.log),
        sample_id=record.id,
        epoch=record.epoch,
        question=problem["question"],
        answered=options.get(answered, answered),
        expected=options.get(expected, expected),
        explanation=" ".join(filter(None, (score.explanation for score in scores))),
        unit="year" if options else "minute",
        lanes=lanes,
        marks=marks,
    )


def _memory_and_evidence(sample: EvalSample, answered: str) -> Drawing:
    about, options = sample.metadata, sample.metadata["problem"]["options"]
    truth, shown = (
        [Term(**term) for term in about.get(key) or []]
        for key in ("timeline", "disturbed_timeline")
    )
    holders = {term.holder for term in truth}
    last = max((term.end for term in (*truth, *shown)), default=None)
    remembered = [
        # An open end is stored as a far year, which would squeeze the drawing.
        Term(identify(holder, holders), start, max(start, min(end, last or end)))
        for holder, start, end in sample.store_as(MemoryCheck).remembered
    ]
    named = {about.get("anchor"), *options.values()}
    years = {
        "asked": about.get("anchor") or "",
        "answered": options.get(answered, ""),
        "right": options[sample.target],
    }
    marks = {name: int(text) for name, text in years.items() if text.isdecimal()}
    return _holder_lanes({"true": truth, "evidence": shown, "memory": remembered}, named), marks


def _holder_lanes(sources: Mapping[str, Sequence[Term]], named: set[str | None]) -> list[Lane]:
    bars: dict[str, list[Bar]] = defaultdict(list)
    for kind, terms in sources.items():
        for holder, start, end in terms:
            bars[holder].append(Bar(start=start, end=end, kind=kind, text=f"{start}–{end}"))
    centres = [bars[name][0].start for name in named if name in bars and name] or [0]
    nearest = sorted(
        bars, key=lambda h: (h not in named, min(abs(bars[h][0].start - c) for c in centres))
    )
    return [
        Lane(name=holder, bars=bars[holder], highlighted=holder in named)
        for holder in sorted(nearest[:MOST_LANES], key=lambda holder: bars[holder][0].start)
    ]


def _schedule(sample: EvalSample) -> Drawing:
    """The true schedule of the vehicles that carry the package."""
    with suppress(InputError):
        problem = PlanProblem(**sample.metadata["problem"])
        events, timeline, package, minute = simulate(problem, sample.metadata["level"])
        carriers = dict.fromkeys(event.vehicle for event in events if event.package == package)
        bars: dict[str, list[Bar]] = {name: [] for name in (package, *carriers)}
        for event, (start, end) in zip(events, timeline, strict=True):
            bar = Bar(start=start, end=end, kind=event.action, text=" ".join(event.key))
            for name in bars.keys() & {event.package, event.vehicle}:
                bars[name].append(bar)
        lanes = [
            Lane(name=name, bars=own, highlighted=name == package) for name, own in bars.items()
        ]
        return lanes, {"asked": minute}
    return [], {}
