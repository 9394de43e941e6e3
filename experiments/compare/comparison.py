"""A whole comparison, from the trial calls to the report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import click
from dotenv import find_dotenv, load_dotenv
from filelock import FileLock, Timeout

from timeanchor.errors import InputError
from timeanchor.experiments.compare.arms import plan_of
from timeanchor.experiments.compare.cluster import RayCluster
from timeanchor.experiments.compare.estimate import show_estimate
from timeanchor.experiments.compare.ledger import Ledger
from timeanchor.experiments.compare.loading import forget_tasks
from timeanchor.experiments.compare.progress import showing_progress, showing_warnings
from timeanchor.experiments.compare.replacement import ending_notice
from timeanchor.experiments.compare.rounds import common_items, next_round, spent
from timeanchor.experiments.compare.running import Runner, ThisProcess
from timeanchor.experiments.compare.settings import Comparison
from timeanchor.experiments.compare.spending import dollars
from timeanchor.experiments.compare.upgrade import carry_over, earlier_ledger
from timeanchor.experiments.report.arms import item_sets
from timeanchor.experiments.report.logs import read_runs
from timeanchor.experiments.report.sent import can_batch
from timeanchor.runtime.benchmarks import Benchmark
from timeanchor.runtime.faults import brief

UNFINISHED = 1
INTERRUPTED = 130
GO_ON = "Run the same command again to go on."


def run_comparison(comparison: Comparison, outs: Sequence[Path], dry_run: bool) -> int:
    """Returns the exit status."""
    load_dotenv(find_dotenv(usecwd=True))
    forget_tasks()
    arms, cautions, benchmarks = plan_of(comparison)
    folder = comparison.log_dir.expanduser()
    for caution in cautions:
        click.echo(caution, err=True)
    if notice := ending_notice(arms, date.today()):
        click.echo(notice, err=True)
    ledgers = [Ledger(arm, folder, comparison.limit) for arm in arms]
    for arm in arms:
        if arm.options.get("batch") and not can_batch(arm.model):
            click.echo(f"{arm.model} has no batch mode, so batch is dropped.", err=True)
        elif arm.options.get("batch") and arm.model in comparison.prices:
            click.echo(
                f"{arm.model} is charged at --price as given: give its batch rate.", err=True
            )
    if dry_run:
        show_estimate([earlier_ledger(own) or own for own in ledgers], comparison.prices)
        return 0
    if comparison.budget and comparison.budget.in_dollars:
        dollars({end["model"]: (0, 0) for arm in arms for end in arm.back_ends}, comparison.prices)
    with _locked(folder):
        try:
            with showing_warnings():
                stopped = _run(comparison, ledgers)
        except OSError as error:
            raise InputError(
                f"Cannot write {error.filename or folder}: {error.strerror or error}. "
                f"If the disk is full, free some space. {GO_ON}"
            ) from error
        except KeyboardInterrupt:
            click.echo(f"Interrupted. The finished samples are saved. {GO_ON}", err=True)
            return INTERRUPTED
        behind = [ledger for ledger in ledgers if ledger.done < ledger.goal]
        notes = [stopped] if stopped else list(map(_unfinished, behind))
        _report(
            ledgers, comparison, [*cautions, *notes], benchmarks, outs or [folder / "report.html"]
        )
    return UNFINISHED if behind else 0


def _locked(folder: Path) -> FileLock:
    """Two comparisons in one folder would each pay for the same samples."""
    lock = FileLock(folder / ".compare.lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        lock.release()
    except Timeout:
        raise InputError(
            f"Another comparison is using {folder}. Choose another --log-dir."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Change --log-dir."
        ) from error
    return lock


def _run(comparison: Comparison, ledgers: Sequence[Ledger]) -> str:
    """Run what is left. Returns what to say if the budget stopped it."""
    for ledger in ledgers:
        if earlier := earlier_ledger(ledger):
            carry_over(earlier, ledger)
        ledger.recover()
        ledger.publish()
    if all(ledger.done >= ledger.goal for ledger in ledgers):
        return ""
    runner: Runner = RayCluster(comparison.ray) if comparison.ray else ThisProcess()
    # Samples that a stopped run has finished can be closed into a log while their server is down.
    runner.try_back_ends([ledger.arm for ledger in ledgers if ledger.missing(ledger.goal)])
    budget, prices, goal = comparison.budget, comparison.prices, max(own.goal for own in ledgers)
    with showing_progress(ledgers) as advance:
        if budget is None:
            runner.run(ledgers, goal, advance)
            return ""
        while common_items(ledgers) < goal:
            target = next_round(ledgers, budget, prices)
            if target is None:
                estimated = any(paid.estimated for own in ledgers for paid in own.paid())
                of = f"of {goal:,} items"
                if any(own.arm.task_title for own in ledgers):
                    of = "items of each task, or all of a smaller one"
                return (
                    f"The budget stopped every arm after {common_items(ledgers):,} {of}, "
                    f"with {budget.spell(spent(ledgers, budget, prices))} of "
                    f"{budget.spell(budget.amount)} spent{', by estimate' * estimated}. "
                    "Raise --budget to go on."
                )
            runner.run(ledgers, target, advance)
            if common_items(ledgers) < target:
                break
    return ""


def _unfinished(ledger: Ledger) -> str:
    cause = f" Its last error: {brief(error)}" if (error := ledger.last_error()) else ""
    left = ledger.missing(ledger.goal)
    return f"{ledger.arm.label} is unfinished, with {left:,} samples to run.{cause} {GO_ON}"


def _report(
    ledgers: Sequence[Ledger],
    comparison: Comparison,
    notes: list[str],
    asked: Sequence[Benchmark],
    outs: Sequence[Path],
) -> None:
    # Plotting takes seconds to import, which a dry run or a wrong key need not wait for.
    from timeanchor.experiments.report.output import publish

    runs = []
    for ledger in ledgers:
        # A log may hold more items than this comparison asks for, from an earlier one.
        shown = min(ledger.goal, common_items(ledgers)) if comparison.budget else ledger.goal
        ids = set(ledger.ids[:shown])
        found, skipped = read_runs([ledger.log] if ledger.done and ids else [])
        runs += [replace(run, records=[r for r in run.records if r.id in ids]) for run in found]
        notes += map(str, skipped)
    if runs:
        publish(item_sets(runs), notes, outs, None, asked)
    else:
        click.echo("\n".join(notes), err=True)
