import json

import inspect_ai
import pytest

from support.engine import no_engine  # noqa: F401
from support.fast_scheduling import (
    EVENTS,
    QUESTION,
    SERIAL,
    agent_of,
    capable,
    right_lines,
    right_parts,
    sentences_in,
)
from support.helpers import calls, flags, reference_data
from support.scheduling import BROKEN, fenced, stage
from support.scripted import Cut, Script
from timeanchor import InputError
from timeanchor.problems import PlanProblem
from timeanchor.scheduling.logistics.oracle import locate
from timeanchor.scorers.unseentimeqa import unseentimeqa_diagnosis
from timeanchor.solvers import nsmater, nsmater_fast
from timeanchor.tasks import unseentimeqa

pytestmark = pytest.mark.usefixtures("no_engine")

HARD = "hard_serial,hard_parallel"
# The package is aboard from minute 0, and on the ground at l0_1 from minute 60.
PLAN = [
    "Package p0 is loaded into truck t0 at l0_0 for 10 minutes.",
    "Truck t0 drives from l0_0 to l0_1 for 30 minutes.",
    "Package p0 is unloaded from truck t0 at l0_1 for 20 minutes.",
]
LINES = ["load p0 t0 l0_0 10", "move t0 l0_0 l0_1 30", "unload p0 t0 l0_1 20"]
ASKED = "If loading p0 into t0 at l0_0 starts at 11:30 PM, where is package p0 at 12:35 AM?"


def evaluate(respond, task, solver=None, status="success"):
    script = Script(respond)
    (log,) = inspect_ai.eval(
        task, solver=solver or nsmater_fast(), model=script.model(), max_retries=0
    )
    assert log.status == status, log.error
    return inspect_ai.log.read_eval_log(log.location, resolve_attachments=True), script


def generated(n=1, level="hard_serial", **parameters):
    return unseentimeqa(source="generated", level=level, n=n, **parameters)


@pytest.fixture
def ask(tmp_path):
    """Run one item of the user's own, and return its sample and the parsers' requests."""

    def run(respond, events=PLAN, question=ASKED, answer="l0_1", **arguments):
        item = {
            "id": 1,
            "data_split": "hard",
            "execution": "serial",
            "split_id": 1,
            "question_type": "static_time",
            "domain_description": "Events happen one after another.",
            "objects_description": ["There are trucks."],
            "initial_states_description": ["p0 is at l0_0.", "t0 is at l0_0.", "p1 is at l0_2."],
            "events": events,
            "question": question,
            "answers": [answer],
        }
        (tmp_path / "item.jsonl").write_text(json.dumps(item))
        task = unseentimeqa(source="item.jsonl", level="hard_serial")
        log, script = evaluate(respond, task, nsmater_fast(**arguments))
        sent = {a: [r for r in script.requests if agent_of(r) == a] for a in (EVENTS, QUESTION)}
        return log.samples[0], sent

    return run


def in_turn(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0)


def assert_matches_oracle(log):
    for sample in log.samples:
        oracle = locate(PlanProblem(**sample.metadata["problem"]), sample.metadata["level"])
        assert sample.output.completion == f"ANSWER: {oracle[0]}", sample.id
        assert not flags(sample) - {"answering_error"}


def test_two_calls_match_the_oracle_on_official_items():
    task = unseentimeqa(source=str(reference_data("unseentimeqa")), split=1, n=12)
    log, _ = evaluate(capable(), task)
    assert_matches_oracle(log)
    assert [calls(sample) for sample in log.samples] == [2] * 12


def test_a_plan_of_500_events_is_parsed_in_concurrent_chunks():
    log, script = evaluate(capable(), generated(2, HARD, events=500))
    assert_matches_oracle(log)
    assert [calls(sample) for sample in log.samples] == [13 + 1] * 2
    sizes = {len(sentences_in(request)) for request in script.sent_to(EVENTS)}
    assert sizes == {38, 39}
    for sample in log.samples:
        chunks = {e.id for e in sample.events if e.event == "span_begin" and "Chunk" in e.name}
        marks = [e.event for e in sample.events if getattr(e, "id", None) in chunks]
        assert marks == ["span_begin"] * 13 + ["span_end"] * 13


def test_it_shares_the_faithful_solvers_program_and_sends_under_half_its_text():
    def characters(script):
        return sum(len(r.text) for r in script.requests if stage(r) != "generate")

    _, faithful = evaluate(capable(), generated(3), nsmater())
    log, fast = evaluate(capable(), generated(3))
    assert_matches_oracle(log)
    assert log.samples[0].store["ScheduleTrace:program"]["origin"] == "cached"
    assert characters(fast) < characters(faithful) / 2


def test_only_the_lines_that_fail_their_check_are_asked_for_again(ask):
    first = [LINES[0], "move t0 l0_0 l0_1 45", "unload p0"]
    sample, sent = ask(capable(lines=in_turn(first, LINES[1:])))
    assert (sample.output.completion, flags(sample), calls(sample)) == ("ANSWER: l0_1", set(), 3)
    repair = sent[EVENTS][1]
    assert sentences_in(repair) == PLAN[1:]
    assert "does not say 45 minutes" in repair.text
    assert not any(line in repair.text for line in LINES)


def test_a_skipped_line_does_not_shift_the_others(ask):
    sample, sent = ask(capable(lines=in_turn([LINES[0], LINES[2]], [LINES[1]])))
    assert sentences_in(sent[EVENTS][1]) == [PLAN[1]]
    assert sample.output.completion == "ANSWER: l0_1"


def test_a_model_that_keeps_to_a_wrong_parse_is_not_corrected(ask):
    def stubborn(request):
        return [line.replace(" 30", " 300") for line in right_lines(request)]

    sample, sent = ask(capable(lines=stubborn))
    assert (sample.output.completion, len(sent[EVENTS])) == ("ANSWER: t0", 3)
    assert flags(sample) == {"agent_failed", "parsing_error"}


def test_a_wrong_question_is_repaired(ask):
    def late(request):
        return right_parts(request) | ({} if request.messages[1:] else {"when": "12:35 PM"})

    sample, sent = ask(capable(question=late))
    assert "12:35 PM is not a time as the question gives it" in sent[QUESTION][1].text
    assert (sample.output.completion, flags(sample), calls(sample)) == ("ANSWER: l0_1", set(), 3)


def test_a_misread_time_is_a_parsing_error_also_when_the_log_is_scored_again():
    def early(request):
        parts = right_parts(request)
        return parts | {"when": parts["start_time"]}

    log, _ = evaluate(capable(question=early), generated(3, question_type="static_time"))
    again = inspect_ai.score(log, unseentimeqa_diagnosis(), action="overwrite", model="none/none")
    assert any("parsing_error" in flags(sample) for sample in log.samples)
    assert not any("answering_error" in flags(sample) for sample in log.samples)
    assert list(map(flags, again.samples)) == list(map(flags, log.samples))


def test_a_reply_that_is_cut_off_is_asked_for_in_smaller_chunks(ask):
    def short_of_breath(request):
        lines = right_lines(request)
        return lines if len(lines) < 3 else Cut(json.dumps({"events": lines})[:-4])

    sample, sent = ask(capable(lines=short_of_breath), tools=False)
    assert sorted(len(sentences_in(request)) for request in sent[EVENTS]) == [1, 2, 3]
    assert (sample.output.completion, flags(sample)) == ("ANSWER: l0_1", {"truncated"})


def test_wording_that_our_own_parser_cannot_read_is_answered(ask):
    events = [
        "Stowing p0 aboard t0 at l0_0 takes ten minutes.",
        "Half an hour later t0 pulls in at l0_1, having set off at l0_0.",
        "There the driver of t0 needs 20 min to drop p0 at l0_1.",
    ]
    question = "It is 23:30 as t0 begins to take on p0 at l0_0. Find p0 at 0:35."
    parts = {"start_event": "load p0 t0 l0_0", "start_time": "11:30 PM", "when": "12:35 AM"}
    respond = capable(in_turn(LINES), in_turn(parts | {"package": "p0"}))
    sample, _ = ask(respond, events, question)
    assert (sample.output.completion, flags(sample), calls(sample)) == ("ANSWER: l0_1", set(), 2)


def test_a_package_that_never_moves_is_where_it_began(ask):
    sample, _ = ask(capable(), question=ASKED.replace("package p0", "package p1"), answer="l0_2")
    assert sample.output.completion == "ANSWER: l0_2"


def test_the_answer_follows_the_models_program(ask):
    slow = SERIAL.replace("event[4] for", "event[4] * 9 for")
    sample, _ = ask(capable(generate=fenced(slow)), rounds=0)
    assert sample.output.completion == "ANSWER: t0"
    assert flags(sample) == {"program_error", "unverified_program"}


@pytest.mark.parametrize(
    ("respond", "reason", "blamed"),
    [
        (capable(generate="No."), "wrote no program", "program_error"),
        (capable(generate=fenced(BROKEN)), "program failed", "program_error"),
        (
            capable(generate=fenced(SERIAL.replace("return timeline", "return timeline[1:]"))),
            "did not time each event",
            "program_error",
        ),
        (capable(lines=lambda request: "No."), "parsing failed", "parsing_error"),
        (capable(question=lambda request: "No."), "parsing failed", "parsing_error"),
        (
            capable(question=lambda r: right_parts(r) | {"start_event": "load p1 t0 l0_0"}),
            "lacks an event",
            "parsing_error",
        ),
    ],
)
def test_nothing_stands_in_for_a_stage_that_fails(ask, respond, reason, blamed):
    sample, _ = ask(respond, rounds=0)
    assert reason in sample.output.completion
    assert sample.scores["unseentimeqa_outcome"].value["unparsed"] == 1
    assert blamed in flags(sample)
    assert calls(sample) <= 5


def test_an_easy_level_is_refused_before_any_call():
    log, script = evaluate(capable(), generated(level="easy"), status="error")
    assert "nsmater_fast is for the hard levels" in log.error.message
    assert not script.requests


@pytest.mark.parametrize("arguments", [{"chunk": 0}, {"tools": "flase"}, {"cases": "all"}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(InputError, match=f"{next(iter(arguments))}="):
        nsmater_fast(**arguments)
