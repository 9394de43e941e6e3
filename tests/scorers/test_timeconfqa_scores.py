import itertools
import math

import pytest
from inspect_ai.solver import generate

from support.helpers import AUTHORS_ITEM, flags, metrics, outcome
from support.scripted import Cut, Script
from timeanchor.datasets.timeconfqa.dataset import build_items
from timeanchor.solvers import trust_evidence


@pytest.mark.parametrize(
    ("reply", "expected", "flagged"),
    [
        ("ANSWER: A", "accuracy", set()),
        ("ANSWER: **a**", "accuracy", {"lenient_read"}),
        ("ANSWER: B", "tad", set()),
        ("ANSWER: C", "other", set()),
        ("ANSWER: D", "idk", set()),
        ("Who can say?", "unparsed", set()),
        (Cut("<think>ANSWER: A"), "unparsed", {"truncated"}),
    ],
)
def test_anyones_solver_gets_exactly_one_outcome(run, reply, expected, flagged):
    log = run(generate(), Script(lambda request: reply).model())
    assert outcome(log.samples[0]) == expected
    assert flags(log.samples[0]) == flagged
    assert metrics(log)["timeconfqa_diagnosis"]["truncated"] == ("truncated" in flagged)


def test_tad_counts_only_items_with_a_drift_answer(run):
    items = [AUTHORS_ITEM, AUTHORS_ITEM | {"id": 8, "wrong_option": None}]
    log = run(generate(), Script(lambda request: "B").model(), items)
    assert math.isnan(log.samples[1].scores["timeconfqa_outcome"].value["tad"])
    assert (metrics(log)["tad"]["mean"], metrics(log)["other"]["mean"]) == (1, 0.5)


def test_each_third_has_its_accuracy_and_only_one_has_drift(run):
    items = [item.model_dump(mode="json") for item in build_items(evidence="all", n=6).items]
    log = run(trust_evidence(), items=items)
    accuracy, tad = metrics(log)["accuracy"], metrics(log)["tad"]
    assert [accuracy[f"by_{kind}"] for kind in ("conflicting", "clean", "updated")] == [0, 1, 1]
    assert tad["mean"] == tad["by_conflicting"] == 1 and "by_clean" not in tad
    assert {s.id: s.metadata["evidence"] for s in log.samples} == {
        item["id"]: item["evidence"] for item in items
    }


def test_breakdowns_and_clustered_errors(run):
    hard = {"type": "before", "disturb_class": "timeline", "ws_knowledge": "another state"}
    hard |= {"correct_option": "B", "wrong_option": "A"}
    items = [AUTHORS_ITEM | {"id": n} | (hard if n < 4 else {}) for n in range(8)]
    results = metrics(run(generate(), Script(lambda request: "A").model(), items))
    right = ["by_forward", "by_simple", "by_time", "by_simple_time"]
    wrong = ["by_timeline", "by_complex", "by_entity", "by_before"]
    # Two clusters, all right and all wrong; unclustered, the error would be 0.19.
    headline = {"mean": 0.5, "stderr": 0.5, "by_conflicting": 0.5}
    assert results["accuracy"] == headline | dict.fromkeys(right, 1) | dict.fromkeys(wrong, 0)
    assert results["tad"] == headline | dict.fromkeys(right, 0) | dict.fromkeys(wrong, 1)


def test_epochs_that_disagree_are_averaged(run):
    replies = itertools.cycle(["A", "B", "B", Cut("")])
    results = metrics(run(generate(), Script(lambda request: next(replies)).model(), epochs=4))
    assert [results[key]["mean"] for key in ("accuracy", "tad", "unparsed")] == [0.25, 0.5, 0.25]
    assert results["accuracy"]["by_forward"] == 0.25
    assert results["timeconfqa_diagnosis"]["truncated"] == 1
