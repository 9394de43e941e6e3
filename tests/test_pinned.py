"""Every solver's requests, and every task's items, scores and report, held by their digests.

A change that is meant to alter one rewrites pinned.json: run this file with TIMEANCHOR_REPIN=1,
without xdist, and decide whether the task's version must rise.
"""

import json
import os
import zlib
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.solver import SolverSpec

from support.comparing import invoke, read_report
from support.fast_scheduling import capable
from support.helpers import ROOT
from support.passages import stage
from support.scripted import RESULTS, Script, well_behaved
from timeanchor import tasks
from timeanchor.seeding import digest

PINNED = Path(__file__).with_name("pinned.json")
ANY = "direct cot few_shot raster guess"
ON_EVIDENCE = "mtrace mtrace_fast self_ask comparative gkp reagent micro_act closed_book"
RUNS = {
    "timeconfqa": (
        {"n": 3, "evidence": "all"},
        f"{ANY} {ON_EVIDENCE} oracle trust_evidence anti_evidence direct:warn gkp:cot mtrace:tools "
        "mtrace:temporal mtrace:conflict_report mtrace:adjudicate mtrace_fast:weigh "
        "repair_evidence trust_memory",
    ),
    "unseentimeqa": (
        {"source": "generated", "n": 2, "events": 10},
        f"{ANY} oracle last_vehicle nsmater nsmater_fast nsmater=no_neural nsmater=no_symbolic",
    ),
    "yaml_task": (
        {"path": str(ROOT / "examples/yaml_task/space_dates.yaml")},
        f"{ANY} {ON_EVIDENCE}",
    ),
}
ITEM_SETS = {
    "default": lambda: tasks.timeconfqa(),
    "controls": lambda: tasks.timeconfqa(n=300, seed=3, evidence="all"),
    "plans": lambda: tasks.unseentimeqa(
        source="generated", n=24, level="easy,medium,hard_serial,hard_parallel"
    ),
}


def check(name, found):
    pinned = json.loads(PINNED.read_text())
    if os.environ.get("TIMEANCHOR_REPIN"):
        pinned[name] = found
        PINNED.write_text(json.dumps(pinned, indent=1) + "\n")
    assert found == pinned[name]


def filled(schema):
    """The plainest value that fits a tool's schema."""
    schema = schema.get("anyOf", [schema])[0]
    if "properties" in schema:
        return {name: filled(inner) for name, inner in schema["properties"].items()}
    if "items" in schema:
        return [filled(schema["items"])]
    plain = {"string": "A", "boolean": True}.get(schema["type"], 1)
    return schema.get("enum", [plain])[0]


def respond(request):
    if request.agent in RESULTS:
        return well_behaved(request)
    if request.tool:
        return filled(request.schema)
    if stage(request) in ("recall", "years"):
        names = request.messages[-1].rpartition(": ")[2].split("; ")
        return "\n".join(f"{name} ({1950 + 5 * n}-{1955 + 5 * n})" for n, name in enumerate(names))
    return f"before: A\nANSWER: {'ABCD'[zlib.crc32(request.text.encode()) % 4]}"


def spec(text):
    """`NAME:a` turns the flag `a` from its default, and `NAME=v` chooses a variant."""
    name, _, flag = text.partition(":")
    name, _, variant = name.partition("=")
    args = (
        {flag: flag in ("warn", "adjudicate")} if flag else {"variant": variant} if variant else {}
    )
    return SolverSpec(name, args, args)


def own(sample):
    return {key: value for key, value in sample.metadata.items() if key != "benchmark"}


def timeless(table):
    kept = [n for n, name in enumerate(table["columns"]) if "seconds" not in name]
    rows = [[row["labels"][:3], [row["cells"][n] for n in kept]] for row in table["rows"]]
    return json.loads(json.dumps(table | {"rows": rows}), parse_float=lambda x: round(float(x), 6))


@pytest.mark.parametrize("name", ITEM_SETS)
def test_items(name):
    samples = ITEM_SETS[name]().dataset
    check(f"items: {name}", digest([(s.id, s.input, s.target, own(s)) for s in samples]))


@pytest.mark.parametrize("task", RUNS)
def test_requests_scores_and_report(task, monkeypatch):
    monkeypatch.setenv("TIMEANCHOR_SANDBOX", "embedded")
    args, methods = RUNS[task]
    built, found = getattr(tasks, task)(**args), {}
    for method in methods.split():
        schedules = method.startswith("nsmater") and "=" not in method
        script = Script(capable() if schedules else respond)
        (log,) = inspect_ai.eval(built, script.model(), solver=spec(method), limit=3, max_samples=1)
        assert log.status == "success", log.error
        scores = [
            (sample.id, name, key, str(value), score.answer, score.explanation, score.metadata)
            for sample in log.samples
            for name, score in sample.scores.items()
            for key, value in score.value.items()
            if "seconds" not in key
        ]
        requests = sorted(digest(r.messages, r.tool, r.schema) for r in script.requests)
        found[method] = f"{len(requests)} requests {digest(requests)}, scores {digest(scores)}"
    invoke("report logs --out report.json")
    report = read_report()
    (section,) = report["sections"]
    found |= {t["key"]: digest(timeless(t)) for t in section["tables"] if t["key"] != "settings"}
    failures = [failure | {"log": ""} for failure in section["failures"]]
    check(task, found | {"rest": digest(section["notes"], failures, report["papers"])})
