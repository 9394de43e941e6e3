"""The commands that users type."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from support.helpers import calls, command, metrics
from support.scripted import well_behaved
from support.server import Refusal
from timeanchor import solvers
from timeanchor.solvers import direct, fit
from timeanchor.solvers.asking import default_model

TASK_FILE = "tasks/timeconfqa.py"


def last_log():
    return read_eval_log(list_eval_logs(os.environ["INSPECT_LOG_DIR"])[0])


def test_eval_retry_and_score_on_the_task_file(server):
    def outage(request):
        raise Refusal("wrong key", 401)

    server.respond = outage
    command("inspect", "eval", TASK_FILE, "--solver=mtrace", "--model=openai/gpt-4o", "-Tn=3")
    assert last_log().status == "error" and "wrong key" in last_log().error.message

    server.respond = well_behaved
    retried = command("inspect", "eval-retry", last_log().location)
    log = last_log()
    assert log.status == "success", retried.stderr
    assert [calls(sample) for sample in log.samples] == [12] * 3

    scored = command("inspect", "score", log.location, "--overwrite", "--action=overwrite")
    assert scored.returncode == 0, scored.stdout + scored.stderr
    assert metrics(last_log()) == metrics(log)


def test_the_summary_fits_one_screen_with_the_headline_first(tmp_path):
    shown = command(
        "inspect",
        *("eval", "timeanchor/timeconfqa", "--solver=timeanchor/oracle", "--limit=60"),
        cwd=tmp_path,
        INSPECT_DISPLAY="rich",
        COLUMNS="80",
    ).stdout
    summary = shown[shown.index("accuracy") : shown.index("Log:")].splitlines()
    assert summary[0].split() == ["accuracy", "tad", "idk", "unparsed"]
    assert summary[1].split()[:2] == ["mean", "1.000"]
    assert len(summary) <= 24 and "…" not in "".join(summary)
    assert last_log().eval.model == "none/none"


def test_every_solver_has_both_names_and_the_plugin_loads_nothing_heavy():
    assert {*fit.BOTH, *fit.TIMECONFQA, *fit.UNSEENTIMEQA} == set(solvers.__all__)
    program = f"""
import sys
import timeanchor.cli.plugin
from inspect_ai.util import registry_create
for name in {solvers.__all__}:
    registry_create("solver", name), registry_create("solver", "timeanchor/" + name)
heavy = {{"torch", "transformers", "pandas", "scipy", "openai", "docker", "pydantic_monty"}}
print(sorted(heavy & set(sys.modules)))
"""
    result = command(Path(sys.executable).name, "-c", program)
    assert result.stdout == "[]\n", result.stderr


def test_a_wrong_parameter_is_one_line():
    result = command("inspect", "eval", TASK_FILE, "--solver=oracle", "-Tperturbation=up")
    assert result.returncode == 1
    assert result.stderr.endswith("Choose from: forward, backward, mixed, timeline.\n")
    assert "Traceback" not in result.stdout + result.stderr


@pytest.mark.skipif(bool(find_spec("transformers")), reason="the local extra is installed")
def test_no_model_and_no_extra_says_how_to_choose_one():
    result = command("inspect", "eval", TASK_FILE, "--solver=mtrace", "-Tn=1")
    first, second = result.stderr.splitlines()
    assert result.returncode == 1 and "--model" in first and "[local]" in second


def test_from_python_a_missing_model_fails_the_log_and_names_the_fix(run):
    assert 'model="openai/gpt-5.4"' in run(direct(), status="error").error.message


@pytest.mark.real_model
@pytest.mark.skipif(not find_spec("transformers"), reason="needs the local extra")
def test_the_default_model_really_runs():
    result = command(
        "inspect",
        *("eval", TASK_FILE, "--solver=mtrace", "-Stools=false", "-Tn=1", "--max-tokens=8"),
        INSPECT_DISPLAY="plain",
    )
    log = last_log()
    assert (log.status, log.eval.model) == ("success", default_model.DEFAULT_MODEL), result.stderr
    assert "SmolLM2" in result.stdout and "--limit" in result.stdout
    assert metrics(log)["timeconfqa_diagnosis"]["truncated"] == 1
