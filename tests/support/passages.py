"""A scripted reader of DriftQA's passages, which knows their templates. It proves wiring only."""

import re

from support.scripted import Script
from timeanchor.datasets.driftqa import prose
from timeanchor.datasets.driftqa.offices import bundled_offices

MEANINGS = {
    prose.HANDOVERS: ["new began began", "old ended began", "new began ended", "old ended ended"],
    prose.SITTING: ["new held now", "new began began"],
    prose.EARLIER: ["old began first", "old ended last"],
    prose.LATER: ["later began began"],
}


OPENINGS = {
    "Do not answer": "query",
    "From memory, give": "years",
    "For each question, recall": "recall",
    "If my question": "timeline",
    "Fill in a row": "extract",
}


def stage(request):
    """Which of the method's prompts a request has."""
    return next((v for k, v in OPENINGS.items() if request.text.startswith(k)), "answer")


def sent(script, name):
    return [request for request in script.requests if stage(request) == name]


def claim(holder, event, date):
    word = {"began": "since", "ended": "until", "held": "until" if date == "now" else "in"}[event]
    return f"{holder} | {word} {date}"


def extraction(*claims):
    """The reader's reply, from each passage's list of claims."""
    rows = ((n, row) for n, own in enumerate(claims, start=1) for row in own or ["not asked"])
    return "\n".join(f"{n}. job | {row}" for n, row in rows)


def recollection(terms, date="now"):
    return "\n".join([f"in: {date}", *(f"{h} ({a} - {b or 'present'})" for h, a, b in terms)])


def claims_in(text, office):
    for aside in filter(None, prose.ASIDES):
        text = text.removesuffix(f" {aside}")
    if re.search("|".join([*prose.AIDES, "rumour", "Correction", "tipped"]), text):
        return []
    for templates, meanings in MEANINGS.items():
        for template in templates:
            pattern = re.escape(template.replace("{office}", office))
            if found := re.fullmatch(
                re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)(?!, \\d)", pattern), text
            ):
                slots = found.groupdict() | {"now": "now"}
                parts = [meaning.split() for meaning in meanings]
                return [claim(slots[a], b, slots[c]) for a, b, c in parts if c in slots]
    raise AssertionError(text)


def perfect(request):
    """Reads every passage rightly, and remembers the bundled offices to the day."""
    if stage(request) == "answer":
        return "ANSWER: I don't know"
    question, *passages = request.messages[-1].splitlines()
    office = max((o for o in bundled_offices() if o.title in question), key=lambda o: len(o.title))
    if stage(request) == "extract":
        return extraction(*(claims_in(x.partition(". ")[2], office.title) for x in passages[:-1]))
    terms = [(t.holder, t.period.start.iso, t.period.end.iso) for t in office.terms]
    latest = [(name, "2025", None) for name in office.latest[-1:]]
    return recollection(terms + latest, re.search(r"\d+ \w+ \d{4}", question)[0])


def scripted(memory, reading, answer="ANSWER: I don't know"):
    replies = {"timeline": memory, "query": memory, "extract": reading, "answer": answer}
    return Script(lambda request: replies[stage(request)])
