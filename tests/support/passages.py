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


def claim(quote, holder, event, date):
    found = {"quote": quote, "name": holder, **dict.fromkeys(("began", "ended", "during"))}
    if (event, date) == ("held", "now"):
        return found | {"tense": "present"}
    return found | {"tense": "past", event.replace("held", "during"): date}


def extraction(*claims):
    """The reader's reply, from each passage's list of claims."""
    return {"passages": [{"passage": n, "holders": own} for n, own in enumerate(claims, start=1)]}


def recollection(terms, date=None):
    named = [dict(zip(("holder", "start", "end"), term, strict=True)) for term in terms]
    return {"asks": "who", "date": date, "terms": named}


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
                return [claim(text, slots[a], b, slots[c]) for a, b, c in parts if c in slots]
    raise AssertionError(text)


def perfect(request):
    """Reads every passage rightly, and remembers the bundled offices to the day."""
    question = re.search(r"^(?:Question:|Now do the same for) (.*)", request.messages[0], re.M)[1]
    office = max((o for o in bundled_offices() if o.title in question), key=lambda o: len(o.title))
    if request.tool == "submit_terms":
        terms = [(t.holder, t.period.start.iso, t.period.end.iso) for t in office.terms]
        return recollection([*terms, *((name, "2025", None) for name in office.latest[-1:])])
    if request.tool == "submit_claims":
        texts = re.findall(r"^Passage \d+: (.*)", request.messages[0].partition(question)[2], re.M)
        return extraction(*(claims_in(text, office.title) for text in texts))
    return "ANSWER: I don't know"


def scripted(memory, reading, answer="ANSWER: I don't know"):
    replies = {
        "submit_terms": memory,
        "submit_question": memory,
        "submit_claims": reading,
        None: answer,
    }
    return Script(lambda request: replies[request.tool])
