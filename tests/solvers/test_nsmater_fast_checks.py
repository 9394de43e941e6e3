"""What `nsmater_fast` accepts from its parsers, and what it sends back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fast_scheduling import line, parts
from support.helpers import reference_data
from support.misreadings import wrong_events, wrong_questions
from timeanchor.datasets.unseentimeqa.dataset import build_items
from timeanchor.scheduling.logistics.checks import event_fault, question_fault
from timeanchor.scheduling.logistics.events import Event
from timeanchor.scheduling.logistics.lines import QuestionParts, read_event
from timeanchor.scheduling.logistics.parse import parse_event, parse_question
from timeanchor.solvers.ns_mater.line_parser import EventLines, read_entry

LOAD = Event("loading", "p1", "t0", "l0_1", 90)
TRIP = Event("transport", "t0", "l0_1", "l0_2", 90)
PARTS = {
    "start_event": "load p1 t0 l0_1",
    "start_time": "09:00 AM",
    "package": "p1",
    "when": "01:15 PM",
}


@pytest.fixture(scope="module", params=["generated", "official"])
def problems(request):
    if request.param == "generated":
        built = build_items("generated", n=18)
    else:
        built = build_items(str(reference_data("unseentimeqa")), "hard_serial", split=1, n=18)
    return [item.problem for item in built.items]


def test_right_events_pass_and_wrong_ones_do_not(problems):
    for sentence in {sentence for problem in problems for sentence in problem.events}:
        event = parse_event(sentence)
        assert read_event(line(event)) == event
        assert event_fault(event, sentence) is None
        for name, wrong in wrong_events(event):
            assert event_fault(wrong, sentence), (name, sentence)


def test_right_questions_pass_and_nearly_all_wrong_ones_do_not(problems):
    doubts = []
    for problem in problems:
        question = parse_question(problem.question)
        assert QuestionParts(**parts(question)).question() == question
        assert question_fault(question, problem.question) is None
        doubts += [question_fault(q, problem.question) for _, q in wrong_questions(question)]
    assert sum(map(bool, doubts)) > 0.98 * len(doubts)


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        (LOAD, "At l0_1 it takes 1 hour 30 minutes to put P1 on T0."),
        (LOAD, "t0 picks p1 up from l0_1 (1.5 h)."),
        (LOAD, "An hour and a half: p1 goes into t0 at l0_1."),
        (LOAD._replace(action="unloading"), "p1 is unloaded onto the dock at l0_1 by t0, 90 min."),
        (LOAD._replace(subject="crate", object="van"), "The van loads the crate at l0_1 in 90m."),
        (TRIP, "t0 reaches l0_2 90 minutes after it leaves l0_1."),
        (TRIP, "t0: l0_1 -> l0_2, 90"),
    ],
)
def test_a_right_event_passes_in_other_words(event, sentence):
    assert event_fault(event, sentence) is None


@pytest.mark.parametrize(
    ("wording", "changes"),
    [
        ("Where is p1 at 01:15 PM, if t0 starts to load p1 at l0_1 at 09:00 AM?", {}),
        (
            "At 09:00 AM t0 begins loading p1 at l0_1. At 01:15 PM, where is p1?",
            {"change": "none at all"},
        ),
        ("At l0_1, at 9:00 am, t0 starts loading p1. Where is it at 1:15 pm?", {}),
        (
            "t0 loads p1 at l0_1 from 09:00 AM. Where is p1 two hours before 01:15 PM?",
            {"when": "2 hours before 01:15 PM"},
        ),
        (
            "The drive of t0 from l0_1 to l0_2 takes 5 minutes longer. If loading p1 into t0 at "
            "l0_1 starts at 09:00 AM, where is p1 at 01:15 PM?",
            {"changed_event": "move t0 l0_1 l0_2", "change": "delayed by 5 minutes"},
        ),
    ],
)
def test_a_right_question_passes_in_other_words(wording, changes):
    assert question_fault(QuestionParts(**PARTS | changes).question(), wording) is None


@pytest.mark.parametrize(
    "reply",
    [
        ["3. Loading P1, t0, l0_1, 90 minutes."],
        ["load truck t0 package p1 l0_1 90"],
        [{"name": "load p1 t0 l0_1 90", "time": "90"}],
        "load p1 t0 l0_1 90\n",
        [["load", "p1", "t0", "l0_1", 90]],
        [{"action": "load", "package": "p1", "vehicle": "t0", "place": "l0_1", "minutes": 90}],
    ],
)
def test_a_small_models_ways_of_writing_a_line_are_read(reply):
    assert [read_entry(text, read_event) for text in EventLines(events=reply).events] == [LOAD]


@pytest.mark.parametrize(
    "text",
    ["", "load p1 t0 l0_1", "load p1 t0 l0_1 -5", "load p1 t0 l0_1 1.5", "lift p1 t0 l0_1 5"],
)
def test_a_line_is_never_completed_by_guessing(text):
    assert read_event(text) is None


@pytest.mark.parametrize(
    "changes",
    [
        {"when": "13:15 PM"},
        {"start_time": "9"},
        {"when": "01:15 PM on day 2"},
        {"start_event": "load p1"},
        {"change": "expedite", "changed_event": "move t0 l0_1 l0_2"},
        {"when": "2 hours 01:15 PM"},
        {"when": "two hours after 01:15 PM"},
    ],
)
def test_a_malformed_part_is_named(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        QuestionParts(**PARTS | changes).question()


WORDS = ["load", "move", "delay", "p1", "t0", "l0_1", "90", "hours", "before", "09:00 AM", "(", "²"]
JUMBLE = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8).map(" ".join)


@given(JUMBLE, JUMBLE, st.sampled_from([*PARTS, "change", "changed_event"]))
def test_no_reply_or_wording_crashes_a_check(reply, wording, field):
    event = read_event(reply) or LOAD
    assert isinstance(event_fault(event, wording), str | None)
    try:
        question = QuestionParts(**PARTS | {field: reply}).question()
    except ValueError:
        return
    assert isinstance(question_fault(question, wording), str | None)
