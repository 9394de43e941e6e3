import pytest

from support.helpers import AUTHORS_ITEM, flags, outcome
from support.scripted import Cut
from timeanchor.runtime.prompts import DEFAULTS
from timeanchor.solvers import comparative, gkp, self_ask

EVIDENCE = AUTHORS_ITEM["disturbed_knowledge"]


@pytest.mark.parametrize("cot", [True, False])
def test_gkp_writes_knowledge_from_the_question_alone(run, scripted, cot):
    script = scripted(["<think>private</think>The sixties.", "ANSWER: A"])
    run(gkp(cot=cot), script.model())
    first, second = (request.text for request in script.requests)
    assert AUTHORS_ITEM["question"] in first and EVIDENCE not in first and "1945" not in first
    assert "The sixties." in second and EVIDENCE in second and "private" not in second
    assert ("step by step" in second) == cot


def test_gkp_answers_without_knowledge_and_says_so(run, scripted):
    (sample,) = run(gkp(), scripted(["", "ANSWER: A"]).model()).samples
    assert (outcome(sample), flags(sample)) == ("accuracy", {"agent_failed"})


def test_self_ask_stops_at_a_declared_answer(run, scripted):
    script = scripted("Sub-questions needed: no\nANSWER: B")
    (sample,) = run(self_ask(), script.model()).samples
    assert (outcome(sample), len(script.requests)) == ("tad", 1)


def test_self_ask_forces_an_answer_from_an_unfinished_chain(run, scripted):
    chain = "Sub-question: When did she start?\nFinding: 1945"
    script = scripted([chain, "ANSWER: A"])
    (sample,) = run(self_ask(), script.model()).samples
    assert outcome(sample) == "accuracy"
    assert len(script.requests[1].messages) == 1 and chain in script.requests[1].text
    logged = [event.input[0].text for event in sample.events if event.event == "model"]
    assert logged == [request.text for request in script.requests]


def test_self_ask_does_not_continue_a_context_error(run, scripted):
    script = scripted(Cut("too long", "model_length"))
    run(self_ask(), script.model())
    assert len(script.requests) == 1


def test_comparative_demonstrations_pick_no_side_and_declare_nothing(run, scripted):
    shown = DEFAULTS["comparative"]["demonstrations"]
    script = scripted(shown.replace("1964", "1945"))
    (sample,) = run(comparative(), script.model()).samples
    (request,) = script.requests
    assert shown in request.text and EVIDENCE in request.text
    assert outcome(sample) == "unparsed" and "5." not in shown


def test_a_prompt_is_replaced_from_a_folder(run, scripted, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "knowledge.txt").write_text("Recall: {question}")
    script = scripted()
    run(gkp(prompts="mine"), script.model())
    assert script.requests[0].text == f"Recall: {AUTHORS_ITEM['question']}"
