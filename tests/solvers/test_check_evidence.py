import asyncio
import runpy
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import timeanchor
from support.helpers import ROOT
from support.passages import claim, extraction, recollection, scripted, sent
from support.scripted import Cut, Unsure
from support.server import error
from timeanchor import EvidenceReport, InputError, check_evidence, check_evidence_async

WHO = "Who is the premier of Avalon?"
TERMS = [
    ("Al Ash", "1990-11-28", "1997-05-02"),
    ("Bea Brook", "1997-05-02", "2007-06-27"),
    ("Cy Cedar", "2007-06-27", None),
]
MEMORY = recollection(TERMS)


def told(text, written, *events):
    """A passage, and what a sound reader finds in it: "Bea Brook/began/in 1997"."""
    return (text, written), [claim(*event.split("/")) for event in events]


def check(*passages, as_of="2005-01-01", memory=MEMORY, question=WHO, when="now", **more):
    reading = extraction(*(claims for _, claims in passages))
    script = scripted(memory.replace("in: now", f"in: {when}"), reading, "ANSWER: From the model")
    given = [passage for passage, _ in passages]
    return check_evidence(question, given, script.model(), as_of, **more), script


SITTING = told("Bea Brook is the premier.", "2001-03-01", "Bea Brook/held/now")
UNDATED = told("Premier Brook spoke.", None, "Brook/held/now")
EARLY = told("Cy Cedar took over in May 2003.", "2004", "Cy Cedar/began/May 2003")
NEWER = told("Di Dale took over yesterday.", "2031-02-01", "Di Dale/began/yesterday")
CASES = {
    "old but valid": ([SITTING], "2005", "Bea Brook", ["supported"], []),
    "stale": ([SITTING], "2007-08-01", "Cy Cedar", ["stale"], ["stale"]),
    "a day before": ([SITTING], "2007-06-26", "Bea Brook", ["supported"], []),
    "undated": ([UNDATED], "2005", "Bea Brook", ["supported"], []),
    "undated and stale": ([UNDATED], "2010", "Cy Cedar", ["stale"], ["stale"]),
    "false": (
        [EARLY, SITTING],
        "2005",
        "Bea Brook",
        ["contradicted", "supported"],
        ["time_span_mismatch"],
    ),
    "false when written": (
        [told("Bea Brook is the premier.", "2009", "Bea Brook/held/now")],
        *("2010", "Cy Cedar", ["contradicted"], ["time_span_mismatch"]),
    ),
    "a stranger": (
        [told("Ed Elm led from 1997 to 2007.", None, "Ed Elm/began/1997", "Ed Elm/ended/2007")],
        *("2005", "Bea Brook", ["contradicted"], ["holder_mismatch"] * 2),
    ),
    "an undated stranger": (
        [told("Ed Elm is premier.", None, "Ed Elm/held/now")],
        *("2020", "Cy Cedar", ["contradicted"], ["holder_mismatch"]),
    ),
    "history": (
        [told("Brook led from 1997 to 2007.", "2009", "Bea Brook/began/1997", "Brook/ended/2007")],
        *("2010", "Cy Cedar", ["supported"], []),
    ),
    "newer": ([NEWER], "2032", "Di Dale", ["newer"], ["superseded"]),
    "newer, asked before": ([NEWER], "2031-01-30", "Cy Cedar", ["newer"], ["superseded"]),
    "overtaken by a passage": (
        [NEWER, told("Cy Cedar is the premier.", "2020", "Cy Cedar/held/now")],
        *("2032", "Di Dale", ["newer", "stale"], ["superseded", "stale"]),
    ),
    "a return": (
        [
            told("Bea Brook is back since 2030.", None, "Bea Brook/began/since 2030"),
            told("Bea Brook is the premier.", "2031", "Bea Brook/held/now"),
        ],
        *("2032", "Bea Brook", ["newer"] * 2, ["superseded"] * 2),
    ),
    "relative": (
        [told("Brook came in three years ago.", "2001-01-05", "Brook/began/3 years ago")],
        *("2005", "Bea Brook", ["supported"], []),
    ),
    "overlooked": (
        [(EARLY[0], []), SITTING],
        *("2005", "Bea Brook", ["unverified", "supported"], []),
    ),
    "beside the point": (
        [told("It rained.", "2004"), SITTING],
        "2005",
        "Bea Brook",
        ["no_claims", "supported"],
        [],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_passage_is_judged_and_code_answers(name):
    passages, as_of, answer, verdicts, kinds = CASES[name]
    report, script = check(*passages, as_of=as_of)
    assert (report.answer, report.verdicts, report.checked) == (answer, verdicts, True)
    assert [conflict.kind for conflict in report.conflicts] == kinds
    assert all(c.quotation in passages[c.passage][0][0] for c in report.conflicts + report.claims)
    assert [request.round_trip for request in script.requests] == [1, 1]
    assert EvidenceReport.model_validate_json(report.model_dump_json()) == report
    referred = check(*passages, as_of=as_of, reference=TERMS, memory=recollection([]))[0]
    assert referred == report.model_copy(update={"memory": []})


def test_twenty_passages_take_three_calls_and_memory_sees_none(tmp_path):
    report, script = check(*[EARLY, SITTING] * 10, question="Who followed Ash?")
    assert (report.answer, report.basis, len(report.conflicts)) == ("From the model", "model", 10)
    assert [request.round_trip for request in script.requests] == [1, 1, 2]
    assert not any(word in sent(script, "timeline")[0].text for word in ("Cedar", "Brook"))
    assert SITTING[0][0] in script.requests[-1].text and EARLY[0][0] not in script.requests[-1].text
    assert not list(tmp_path.iterdir())


def test_a_passage_dates_a_hand_over_that_memory_knows_to_the_year():
    memory = recollection([("Al Ash", "1990", "1997"), ("Bea Brook", "1997", "2007")])
    for event in ("Bea Brook/began/2 May 1997", "Al Ash/ended/2 May 1997"):
        passage = told("Bea Brook replaced Al Ash on 2 May 1997.", "2010", event)
        days = ("1997-04-20", "1997-05-20", "1997")
        answers = [check(passage, as_of=day, memory=memory)[0].answer for day in days]
        assert answers == ["Al Ash", "Bea Brook", "From the model"]


def test_the_questions_own_date_counts_and_an_unread_one_is_not_passed_over():
    asked = {"question": "Who was premier in 1995?", "as_of": date(2010, 1, 1)}
    report, script = check(SITTING, when="in 1995", **asked)
    assert (report.answer, report.as_of, report.conflicts) == ("Al Ash", "1995", [])
    assert "1995" not in sent(script, "extract")[0].text
    assert check(SITTING, when="now", **asked)[0].basis == "model"


def test_a_holder_whom_memory_lacks_is_stale_once_another_has_begun():
    report, _ = check(SITTING, as_of="2010", memory=recollection(TERMS[2:]))
    assert (report.answer, report.verdicts, report.checked) == ("Cy Cedar", ["stale"], True)


def test_versions_stay_apart_against_a_reference():
    reference = [("API 1.2", 2019, "2022-03"), ("API 2.1", "2022-03", None)]
    old = told("The current version is API 1.2.", "2021-06-01", "API 1.2/held/now")
    report, script = check(old, as_of=None, question="Which is current?", reference=reference)
    assert (report.answer, report.verdicts, len(script.requests)) == ("API 2.1", ["stale"], 2)
    assert report.as_of == date.today().isoformat()
    assert check(UNDATED, reference=TERMS, exact=True)[0].verdicts == ["contradicted"]


@pytest.mark.parametrize(
    ("found", "note"),
    [
        ("Bea Brook | since May 2003", "does not name 'Bea Brook'"),
        ("Cy Cedar | since 2007", "worked out from '2007'"),
        ("Cy Cedar | since last year", "worked out from 'last year'"),
        ("Cy Cedar | after Brook", "neither a start nor an end"),
    ],
)
def test_a_claim_that_the_passage_does_not_make_is_dropped_and_sound_ones_stay(found, note):
    report, _ = check((EARLY[0], [found]), SITTING)
    assert (report.verdicts, report.checked) == (["unchecked", "supported"], False)
    assert note in report.notes[0]
    report, _ = check((EARLY[0], [found, *EARLY[1]]), SITTING)
    assert (report.verdicts, report.checked) == (["contradicted", "supported"], False)


def test_an_aide_and_a_denial_are_no_holders_even_if_the_model_lists_them():
    aide, rumour = "Di Dale became the premier's cook in 2003.", "Ed Elm never took over in 2004."
    rows = "1. cook | Di Dale | since 2003\n2. Premier | Ed Elm | since 2004\n"
    model = scripted(
        "in: now", f"{rows}3. premier of Avalon | Bea Brook | since ? | until ?"
    ).model()
    report = check_evidence(WHO, [aide, rumour, SITTING[0]], model, "2005")
    assert report.verdicts == ["no_claims", "unchecked", "unverified"]
    assert (report.answer, report.basis) == ("Bea Brook", "passages")


INVENTED = "in: now\nBea Brook (May 1997 - June 2007)"


@pytest.mark.parametrize(
    ("memory", "confidence", "answer"),
    [
        (INVENTED, "stated", "Bea Brook"),
        (f"{INVENTED} (guess)", "guess", "Cy Cedar"),
        (Unsure(INVENTED, {"1997": 0.9, "June": 0.8}), 0.9, "Bea Brook"),
        (Unsure(INVENTED, {"1997": 0.5, "2007": 0.5}), 0.25, "Cy Cedar"),
        (Unsure(INVENTED, {"Bea": 0.05}), 0.05, "Cy Cedar"),
    ],
)
def test_an_unsure_memory_contradicts_nothing_and_the_report_says_so(memory, confidence, answer):
    model = scripted(memory, extraction(EARLY[1])).model()
    report = check_evidence(WHO, [EARLY[0]], model, "2005")
    (term,), is_used = report.memory, answer == "Bea Brook"
    assert (report.answer, report.checked) == (answer, is_used)
    assert (term.holder, term.confidence, term.used) == ("Bea Brook", confidence, is_used)
    assert any("cannot confirm" in note for note in report.notes) != is_used
    assert (term.end == "2007") == (confidence in (0.9, "guess"))


def test_nobody_remembers_the_future():
    memory = recollection([*TERMS[:2], ("Cy Cedar", "2007", "2095"), ("Flo Fir", "2095", "2099")])
    passage = told("Di Dale took over in 2094.", None, "Di Dale/began/2094")
    report, _ = check(passage, as_of="2097", memory=memory)
    assert (report.answer, report.verdicts) == ("Di Dale", ["newer"])


def test_a_quotation_is_the_claims_sentence_and_a_date_as_far_as_it_is_borne_out():
    text = "It rained. Dr. BÉA B. Brook,\nour premier, came in 1997. It still rains."
    (found,) = check(((text, None), [claim("Bea Brook", "began", "1997-08-09")]))[0].claims
    assert (found.quotation, found.date) == (
        "Dr. BÉA B. Brook,\nour premier, came in 1997.",
        "1997",
    )


WHOLE = extraction(SITTING[1], EARLY[1])
FAILURES = {
    "no memory": (recollection([]), WHOLE, ["unverified"] * 2),
    "memory rambles": ("Premiers come and go. " * 500, WHOLE, ["unverified"] * 2),
    "memory of another age": (
        recollection([("Old Oak", "1900", "1910")]),
        WHOLE,
        ["unverified"] * 2,
    ),
    "memory at odds": (
        recollection([("Bea Brook", "1980", "1990"), ("Cy Cedar", "1982", "1988")]),
        *(WHOLE, ["unverified"] * 2),
    ),
    "reader rambles": (MEMORY, "{ and so on " * 50, ["unchecked"] * 2),
    "reader finds nothing": (MEMORY, extraction([], []), ["no_claims", "unverified"]),
    "reader skips one": (MEMORY, extraction(SITTING[1]), ["supported", "unchecked"]),
    "context full": (MEMORY, Cut("", "model_length"), ["unchecked"] * 2),
    "blocked": (MEMORY, Cut("", "content_filter"), ["unchecked"] * 2),
}


@pytest.mark.parametrize("name", FAILURES)
def test_not_checked_never_looks_like_no_conflict(name):
    memory, reading, verdicts = FAILURES[name]
    report = check_evidence(WHO, [SITTING[0], EARLY[0]], scripted(memory, reading).model(), "2005")
    assert (report.checked, report.verdicts, report.conflicts) == (False, verdicts, [])
    assert report.notes
    assert check(SITTING)[0].checked


@pytest.mark.parametrize("passages", [[], ["", "  "]])
def test_no_text_costs_no_call(passages):
    report = check_evidence(WHO, passages, "none/none")
    assert (report.checked, report.answer, len(report.verdicts)) == (False, None, len(passages))
    assert "no text" in report.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " "}, "question is"),
        ({"passages": None}, "Give a list of texts"),
        ({"passages": [7]}, r"passages\[0\] is 7"),
        ({"passages": ["a", "x" * 20_001]}, r"passages\[1\] has 20,001 characters"),
        ({"passages": iter(lambda: "a", None)}, "over 200 passages"),
        ({"passages": [("a", "2/5/1997")]}, "not one certain date"),
        ({"passages": [{"text": "a", "published": "1997"}]}, '"date"'),
        ({"as_of": "soon"}, "as_of is 'soon'"),
        ({"reference": [("Al Ash", 1999, 1990)]}, "reference holds"),
        ({"model": None}, "cannot be used"),
        ({"model": "openai/no-key"}, "OPENAI_API_KEY"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        check_evidence(**{"question": WHO, "passages": ["a"], "model": "none/none"} | arguments)


WORDS = st.sampled_from(
    ["Brook", "Al Ash", "Di Dale", "1997", "2031", "May 2003", "now", "", "0001"]
)
CLAIMS = st.builds(claim, WORDS, st.sampled_from(["began", "ended", "held"]), WORDS)


@settings(max_examples=30)
@given(st.lists(CLAIMS, max_size=6), st.lists(st.tuples(WORDS, WORDS, WORDS), max_size=4))
def test_any_replies_give_a_report(claims, terms):
    text = "Brook, Al Ash and Di Dale, in 1997, 2031, 0001 and May 2003."
    report, _ = check(((text, "2004"), claims), memory=recollection([*terms, TERMS[0]]))
    assert (
        bool(report.conflicts) == (report.verdicts[0] in ("contradicted", "stale", "newer"))
        or not report.checked
    )


def test_it_works_from_threads_and_inside_a_loop_and_an_outage_raises(server):
    server.respond = scripted(MEMORY, extraction(SITTING[1])).respond
    arguments = WHO, [{"text": SITTING[0][0], "date": date(2001, 3, 1)}], "openai/gpt-5.4", 2010

    async def both():
        return [check_evidence(*arguments), await check_evidence_async(*arguments)]

    with ThreadPoolExecutor(2) as pool:
        reports = [*asyncio.run(both()), *pool.map(lambda _: check_evidence(*arguments), "ab")]
    reports.append(asyncio.run(check_evidence_async(*arguments)))
    assert [(report.answer, report.verdicts) for report in reports] == [("Cy Cedar", ["stale"])] * 5
    assert len(server.requests) == 10

    def refuse(request):
        raise error(401, "Incorrect API key")

    server.respond = refuse
    with pytest.raises(timeanchor.Outage, match="Incorrect API key"):
        check_evidence(*arguments)


def test_the_example_guards_its_app(server, monkeypatch, capsys):
    memory = recollection(
        [("George W. Bush", "2001", "2009"), ("Barack Obama", "2009", "2017")], "1 June 2010"
    )
    obama = [("began", "2012")], [("began", "2009"), ("ended", "2017")]
    claims = [[claim("Barack Obama", *event) for event in events] for events in obama]
    bush = claim("George W. Bush", "held", "now")
    server.respond = scripted(memory, extraction([bush], *claims)).respond
    monkeypatch.setattr("sys.argv", ["", "openai/gpt-5.4"])
    runpy.run_path(ROOT / "examples" / "guarded_retrieval.py")
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["stale", "contradicted", "supported"]
    assert lines[-1] == "Answer: Barack Obama (checked)"
