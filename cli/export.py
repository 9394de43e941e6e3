"""`timeanchor export`: a benchmark as data and YAML for lm-evaluation-harness."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from timeanchor.errors import one_of
from timeanchor.lm_eval.config import Row
from timeanchor.lm_eval.export import LETTER, PLACE_OR_VEHICLE, generated, ranked, write_export

if TYPE_CHECKING:
    from inspect_ai.dataset import Sample

NAMING = {"doc_to_id": "id", "doc_to_cluster": "cluster"}
DRIFT = {**NAMING, "doc_to_drift": "drift"}
TASKS: dict[str, dict[str, dict[str, Any]]] = {
    "timeconfqa": {
        "timeconfqa": generated(LETTER, **DRIFT),
        "timeconfqa_mc": ranked(
            **DRIFT,
            doc_to_evidence="evidence",
            doc_to_question="question",
            doc_to_options="options",
            doc_to_type="type",
        ),
    },
    "unseentimeqa": {"unseentimeqa": generated(PLACE_OR_VEHICLE, **NAMING)},
}
CAVEATS = {
    "timeconfqa": "timeconfqa_mc ranks log-likelihoods, so its scores differ from generated ones. "
    "timeconfqa reads the last ANSWER line with one regex, which is simpler than our reader.",
    "unseentimeqa": "It reads the first id of the last ANSWER line, where our scorer checks "
    "every id that is named, so scores can differ.",
}


@click.command()
@click.argument("task")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write to.")
@click.option("-T", "pairs", multiple=True, metavar="NAME=VALUE", help="A parameter of the task.")
@click.option("--force", is_flag=True, help="Replace files in DIR that differ.")
def export(task: str, out: Path, pairs: tuple[str, ...], force: bool) -> None:
    """Write TASK, timeconfqa or unseentimeqa, for lm-evaluation-harness."""
    name = one_of("TASK", task.removeprefix("timeanchor/"), list(TASKS))
    # Inspect takes seconds to import, and `timeanchor --help` does without it.
    from timeanchor import tasks
    from timeanchor.errors import check_names
    from timeanchor.experiments.compare.settings import read_pairs

    args, factory = read_pairs("-T", pairs), getattr(tasks, name)
    check_names("task", factory, args)
    built = factory(**args)
    row = _conflict_row if name == "timeconfqa" else _plan_row
    rows = [{"id": s.id, "prompt": s.input, **row(s)} for s in built.dataset]
    about = {"version": built.version, "parameters": args}
    data, *_ = write_export(out.expanduser(), name, rows, TASKS[name], about, force)
    folder = shlex.quote(str(data.parent))
    click.echo(f"Wrote {len(rows):,} items to {data}. Add a model to run them:")
    click.echo(f"  lm_eval --include_path {folder} --tasks {','.join(TASKS[name])}")
    click.echo(CAVEATS[name])


def _conflict_row(sample: "Sample") -> Row:
    about = sample.metadata or {}
    problem = about["problem"]
    return {
        "answer": sample.target,
        # `datasets` types a column from a file's first part, and cannot go on from all nulls.
        "drift": about["wrong_option"] or "",
        "letters": list(problem["options"]),
        "options": list(problem["options"].values()),
        "question": problem["question"],
        "evidence": problem["evidence"],
        "evidence_kind": about["evidence"],
        "type": about["type"],
        "disturb_class": about["disturb_class"],
        "cluster": about["state"],
    }


def _plan_row(sample: "Sample") -> Row:
    about = sample.metadata or {}
    groups = {key: about[key] for key in ("level", "question_type", "split", "depth")}
    return {"answer": list(sample.target), **groups, "cluster": about["plan"]}
