import re

import pytest

from support.helpers import AUTHORS_ITEM
from timeanchor import InputError
from timeanchor.datasets.timeconfqa.examples import conflict_examples
from timeanchor.datasets.unseentimeqa.examples import example_items, plan_examples
from timeanchor.facts.loader import BUNDLED_FACTS
from timeanchor.problems import ChoiceProblem
from timeanchor.scheduling.logistics.rules import CONVENTIONS, SHARED
from timeanchor.solvers import few_shot
from timeanchor.solvers.baselines.few_shot import MOST_SHOTS


def names(evidence):
    return {name for line in evidence.splitlines() for name in line.split(" | ")[0:3:2]}


def asking(evidence):
    return {
        "problem": ChoiceProblem(
            question="Who?", options={"A": "x", "B": "y"}, evidence=evidence
        ).model_dump()
    }


def test_no_bundled_item_shares_a_name_with_its_examples(default_items):
    for item in default_items:
        examples = conflict_examples(item.metadata(), MOST_SHOTS, 0)
        shown = names("\n".join(example.problem.evidence for example in examples))
        assert len(examples) == MOST_SHOTS and shown.isdisjoint(names(item.ws_knowledge))


def test_a_name_spelt_another_way_still_excludes():
    def shown(evidence):
        drawn = (conflict_examples(asking(evidence), MOST_SHOTS, seed) for seed in range(60))
        return "\n".join(example.problem.evidence for examples in drawn for example in examples)

    assert "Kenneth Kaunda" in shown("Someone led somewhere, 1964 to 1991")
    assert "Kenneth Kaunda" not in shown("Dr K. KAUNDA led somewhere, 1964 to 1991")


def test_too_few_examples_is_an_error_and_not_a_shorter_prompt():
    with pytest.raises(InputError, match="Only 0 bundled examples"):
        conflict_examples(asking(BUNDLED_FACTS.read_text(encoding="utf-8")), 3, 0)


def test_examples_carry_their_true_answers(default_items):
    truth = {(i.question, i.disturbed_knowledge): i.correct_option for i in default_items}
    for shown, answer in conflict_examples(asking("nothing"), MOST_SHOTS, 0):
        assert truth[shown.question, shown.evidence] == answer


def test_shots_and_seed_decide_the_prompt(run, scripted):
    def prompt(**arguments):
        script = scripted()
        run(few_shot(**arguments), script.model())
        (request,) = script.requests
        return request.text

    default = prompt()
    assert len(re.findall(r"^ANSWER: [A-C]$", default, re.M)) == 3
    assert default.index(AUTHORS_ITEM["question"]) > default.rindex("\nANSWER:")
    assert prompt(shots=5).count("\nANSWER:") == 5
    assert prompt(seed=1) != default


def test_plan_examples_add_no_rule_text(run_plan, plan, scripted):
    script = scripted()
    run_plan(few_shot(), script.model(), plan)
    (request,) = script.requests
    assert request.text.count("\nANSWER:") == 3 and request.text.count(plan.domain_description) == 1
    sentences = [*CONVENTIONS[plan.level].split(". "), *SHARED.split(". ")]
    assert not any(sentence in request.text for sentence in sentences)


def test_a_plan_is_never_its_own_example():
    (own,) = example_items("easy", 1)
    for seed in range(10):
        examples = plan_examples(own.metadata(), MOST_SHOTS, seed)
        assert len(examples) == MOST_SHOTS
        assert own.problem.events not in [example.problem.events for example in examples]
