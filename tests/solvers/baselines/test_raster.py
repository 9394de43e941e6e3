import re

import pytest

from support.helpers import flags, outcome
from timeanchor.solvers import raster
from timeanchor.solvers.baselines.raster import windows


def label(name):
    return {"reason": "Because.", "label": name}


def read_all(request):
    """The same entry for every line, as if a plan listed one event again and again."""
    entry = {"subject": "s", "relation": "r", "object": "o"}
    times = {"start": "1801", "end": "1809", "duration": "8 units"}
    numbers = re.findall(r"^\[(\d+)\]", request.text, re.M)
    return {"entries": [entry | times | {"line": int(number)} for number in numbers]}


def test_windows_cover_every_line_and_none_is_redundant():
    for count in range(1, 60):
        made = list(windows(count))
        assert {line for window in made for line in window} == set(range(1, count + 1))
        assert len({window[-1] for window in made}) == len(made)


def test_usable_context_is_answered_from_the_graph_alone(run, scripted, item):
    script = scripted(submit_assessment=label("usable"), submit_entries=read_all)
    run(raster(), script.model(), [item])
    _, _, final = script.requests
    assert final.text.count("start 1801") == 8 and "Gus Gorse" not in final.text


@pytest.mark.parametrize("name", ["irrelevant", "absent"])
def test_unusable_context_is_withheld(run, scripted, item, name):
    script = scripted(submit_assessment=label(name))
    (sample,) = run(raster(), script.model(), [item]).samples
    assessed, final = script.requests
    assert "Gus Gorse" in assessed.text and "Gus Gorse" not in final.text
    assert outcome(sample) == "accuracy"


@pytest.mark.parametrize("entry", [2, 99])
def test_altered_times_never_come_back(run, scripted, item, entry):
    times = {"times": [{"entry": entry, "start": 1861, "end": None}]}
    script = scripted(
        submit_assessment=label("altered"), submit_entries=read_all, submit_times=times
    )
    (sample,) = run(raster(), script.model(), [item]).samples
    for request in script.requests[2:]:
        assert not re.search("1801|1809|8 units|1991", request.text)
    assert ("Entry 2: s | r | o | start 1861" in script.requests[-1].text) == (entry == 2)
    assert ("agent_failed" in flags(sample)) == (entry == 99)


@pytest.mark.parametrize("name", ["usable", "altered"])
def test_a_plan_keeps_each_line_once_with_its_duration(run_plan, plan, scripted, name):
    script = scripted(
        submit_assessment=label(name), submit_entries=read_all, submit_times={"times": []}
    )
    run_plan(raster(), script.model(), plan)
    count = len(plan.problem.states) + len(plan.problem.events)
    builders, final = script.sent_to("submit_entries"), script.requests[-1].text
    assert len(builders) == len(list(windows(count))) > 1 and "Entry 12:" in builders[1].text
    assert final.count("duration 8 units") == count
    assert plan.domain_description in final and plan.problem.events[0] not in final
