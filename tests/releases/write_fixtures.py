"""Write what a user would have stored with a release, for later releases to open.

Run it once for each release, in an empty folder, with that release installed and its tests on
PYTHONPATH. Every reply is scripted, so the scores in these files measure no model.
"""

import json
import os
import re
import zipfile
from pathlib import Path

import inspect_ai

from support.comparing import A, invoke
from support.helpers import HEADER, PREMIERS, premier_rows
from support.scheduling import competent
from support.scripted import Script, well_behaved
from support.server import ROUTES, ModelServer, Refusal
from support.yaml_tasks import CHOICE, ROW, write_task
from timeanchor.experiments.compare.preflight import PROMPT

CONFLICTS = "compare timeconfqa -T items=items.jsonl --max-samples 1 --max-retries 0"
PLANS = "compare unseentimeqa -T source=plans.jsonl --max-samples 1"
# One for each of the first items: the text, and why it ended.
REPLIES = [
    ("ANSWER: A", "stop"),
    ("So the answer is (B).", "stop"),
    ("First guess, answer: C\nBut wait", "length"),
    ("Withheld.", "content_filter"),
    ("The dates", "error"),
    ("ANSWER: D", "stop"),
]
ABSOLUTE_PATH = re.compile(r"/(?:work|tmp|root|home|usr|opt)/(?:[\w.-]+/)*")


def write_inputs():
    Path("facts.tsv").write_text(HEADER + premier_rows(), encoding="utf-8")
    invoke("build timeconfqa --facts facts.tsv --n 8 --out items.jsonl")
    invoke("build unseentimeqa --source generated --level hard_serial --events 10 --n 2 "
           "--out plans.jsonl")  # fmt: skip
    for method in ("mtrace", "mtrace_fast", "nsmater", "nsmater_fast", "cot"):
        invoke(f"prompts {method} --out prompts/{method}")
    files = {"data_files": {"test": "mine.jsonl"}}
    write_task([ROW, ROW | {"q": "Who led Avalon in 1966?"}], dataset_kwargs=files, **CHOICE)


def write_logs():
    for task, args, solver, respond in [
        ("timeconfqa", {"items": "items.jsonl"}, "mtrace", well_behaved),
        ("unseentimeqa", {"source": "plans.jsonl"}, "nsmater", competent()),
        ("yaml_task", {"path": "mine.yaml"}, "cot", lambda request: "ANSWER: B"),
    ]:
        spec = inspect_ai.solver.SolverSpec(solver)
        model = Script(respond).model()
        inspect_ai.eval(f"timeanchor/{task}", model, task_args=args, solver=spec, limit=2)
    invoke("report logs --out report.json")


def write_recall():
    def remember(request):
        years = (f"{start}-{end}" for name, start, end in PREMIERS if name in request.text)
        return f"ANSWER: {next(years, 'teal')}"

    Script(remember).model("memory")
    invoke("build timeconfqa --facts facts.tsv --n 4 --known-by scripted/memory --out known.jsonl")


def write_comparison(server):
    """`direct` has three items in its log and three in a stopped part. The others have one."""
    waiting, finish, chat = list(REPLIES), ["stop"], ROUTES["completions"]

    def in_turn(request):
        if request.text == PROMPT:
            return "OK"
        if not waiting:
            raise Refusal("the key was withdrawn", 401)
        reply, finish[0] = waiting.pop(0)
        return reply

    def ending(body, respond):
        reply = chat(body, respond)
        reply["choices"][0]["finish_reason"], finish[0] = finish[0], "stop"
        return reply

    where = f"--model {A} --log-dir comparison --out scratch.md"
    invoke(f"{CONFLICTS} --solver mtrace --limit 1 {where}")
    server.respond = lambda request: "OK" if request.text == PROMPT else competent()(request)
    invoke(f"{PLANS} --solver nsmater:seed=1 --limit 1 {where}")
    server.respond = lambda request: "ANSWER: B"
    invoke(f"compare mine.yaml --solver cot --limit 1 {where}")
    server.respond, ROUTES["completions"] = in_turn, ending
    invoke(f"{CONFLICTS} --solver direct --limit 3 {where}")
    invoke(f"{CONFLICTS} --solver direct {where}", status=1)


def tidy():
    """Remove what belongs to the machine that wrote the files, such as paths in tracebacks."""
    for path in Path().rglob("*.eval"):
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name).decode() for name in archive.namelist()}
        if any(map(ABSOLUTE_PATH.search, parts.values())):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in parts.items():
                    archive.writestr(name, ABSOLUTE_PATH.sub("", text))
    for path in Path().rglob("logs.json"):
        path.write_text(ABSOLUTE_PATH.sub("", path.read_text()))
    for path in Path("cache/programs").iterdir():
        if json.loads(path.read_text())["coder"] == A:
            path.unlink()
    for name in ("scratch.md", "comparison/.compare.lock"):
        Path(name).unlink(missing_ok=True)


if __name__ == "__main__":
    with ModelServer() as running:
        os.environ.update(running.environment, INSPECT_DISPLAY="none")
        os.environ.update(TIMEANCHOR_SANDBOX="embedded", TIMEANCHOR_CACHE_DIR="cache")
        write_inputs()
        write_logs()
        write_recall()
        write_comparison(running)
    tidy()
