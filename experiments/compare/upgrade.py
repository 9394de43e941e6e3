"""Going on with a comparison that an earlier release began, which read replies differently."""

import tempfile
from pathlib import Path

import click
from inspect_ai import score
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput

from timeanchor.experiments.compare.ledger import Ledger
from timeanchor.experiments.report.logs import CARRIED
from timeanchor.files.text import write_bytes, write_text
from timeanchor.runtime.default_model import NO_MODEL
from timeanchor.runtime.internals import CRASHES
from timeanchor.runtime.outputs import is_refusal
from timeanchor.runtime.registry import OUR_SCORERS
from timeanchor.runtime.traces import ARM_KEY, SOLVER_DIGEST


def earlier_ledger(ledger: Ledger) -> Ledger | None:
    """The same arm under its earlier name, if it has work there and none under this one."""
    if ledger.log.exists() or ledger.parts():
        return None
    for arm in ledger.arm.earlier_names():
        earlier = Ledger(arm, ledger.log.parent, ledger.goal)
        # Its name does not cover all of a solver's files, so it would also fit an edited one.
        is_taken = _heir(earlier).exists() and _heir(earlier).read_text() != ledger.arm.key
        if (earlier.log.exists() or earlier.parts()) and not is_taken:
            return earlier
    return None


def _heir(earlier: Ledger) -> Path:
    """A file that names the arm to which these samples were carried."""
    return earlier.log.with_name(f".{earlier.arm.key}.carried")


def carry_over(earlier: Ledger, ledger: Ledger) -> None:
    """Score the stored replies again, and leave them as a stopped part for the run to finish.

    The earlier log stays as it is.
    """
    paths = dict.fromkeys(paid.log for paid in earlier.paid() if paid.finished)
    if not paths:
        return
    click.echo(f"Scoring the stored replies of {ledger.arm.label} again.", err=True)
    logs = [read_eval_log(path) for path in paths]
    stored = {
        (sample.id, sample.epoch): sample
        for log in logs
        for sample in log.samples or []
        if sample.scores and not sample.error
    }
    log, task = logs[0], ledger.arm.load_task()
    log.samples = [sample for sample in stored.values() if not _met_outage(sample)]
    for sample in log.samples:
        sample.metadata[CARRIED] = str(log.eval.task_version)
        if any(is_refusal(call.output) for call in _calls(sample) if call.role != "coder"):
            sample.output = ModelOutput.from_content("", "", "content_filter")
    if log.samples:
        _rescore(log, ledger)
    log.eval.task_version = task.version
    log.eval.metadata = {**(log.eval.metadata or {}), **(task.metadata or {})}
    log.eval.metadata[ARM_KEY] = ledger.arm.key
    if ledger.arm.source:
        log.eval.metadata[SOLVER_DIGEST] = ledger.arm.source
        write_text(_heir(earlier), ledger.arm.key)
    log.status, log.error, log.results, log.reductions = "cancelled", None, None, None
    name = f"{log.eval.created[:19].replace(':', '-')}_carried_{log.eval.task_id}.eval"
    with tempfile.TemporaryDirectory(prefix="timeanchor-") as scratch:
        write_eval_log(log, Path(scratch, name))
        write_bytes(ledger.work / name, Path(scratch, name).read_bytes())
    for part in earlier.parts():
        part.path.unlink()


def _rescore(log: EvalLog, ledger: Ledger) -> None:
    """A plugin's scorer has not changed, and may cost money, so its scores are kept."""
    scorers = ledger.arm.load_task().scorer or []
    ours = [scorer for scorer in scorers if scorer.__module__.startswith("timeanchor.")]
    if not ours:
        return
    kept, roles = [dict(sample.scores or {}) for sample in log.samples or []], log.eval.model_roles
    theirs = [
        own for own in log.eval.scorers or [] if own.name.rpartition("/")[2] not in OUR_SCORERS
    ]
    log.eval.model_roles = None
    score(log, ours, model=NO_MODEL, action="overwrite", display="none", copy=False)
    log.eval.model_roles, renewed, others = roles, iter(log.eval.scorers or []), iter(theirs)
    specs = (next(renewed if scorer in ours else others, None) for scorer in scorers)
    log.eval.scorers = [spec for spec in specs if spec]
    for sample, scores in zip(log.samples or [], kept, strict=True):
        sample.scores = scores | (sample.scores or {})


def _calls(sample: EvalSample) -> list[ModelEvent]:
    return [event for event in sample.events if event.event == "model"]


def _met_outage(sample: EvalSample) -> bool:
    """Whether a server's failure was taken for the model's reply. Such a sample is run again."""
    calls = _calls(sample)
    answered = [call for call in calls if not call.error and not call.pending]
    if sample.limit and sample.limit.type in ("time", "working") and calls and not answered:
        return True
    if any(not call.output.choices for call in answered):
        return True
    # Only a sample's first few calls keep the server's own finish reason. Those speak for the rest.
    odd = [call for call in answered if call.output.stop_reason == "unknown"]
    replies = [call.call.response or {} for call in odd if call.call]
    reasons = {str(c.get("finish_reason")) for r in replies for c in _choices(r.get("choices"))}
    return bool(reasons & CRASHES) or bool(odd and not replies and any(c.call for c in answered))


def _choices(value: object) -> list[dict[str, object]]:
    return value if isinstance(value, list) else []
