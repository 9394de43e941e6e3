"""`timeanchor build`: write a benchmark's items to a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from timeanchor.datasets.timeconfqa.dataset import DEFAULT_SIZE, EVIDENCE_CHOICES, build_items
from timeanchor.datasets.timeconfqa.item_file import write_items
from timeanchor.datasets.timeconfqa.perturb import PERTURBATIONS
from timeanchor.datasets.unseentimeqa import dataset, item_file, official
from timeanchor.errors import InputError
from timeanchor.facts.question_types import QUESTION_TYPES
from timeanchor.scheduling.logistics import plans
from timeanchor.scheduling.logistics.rules import LEVELS
from timeanchor.scheduling.logistics.rules import QUESTION_TYPES as PLAN_TYPES

Command = Callable[..., None]


@click.group(
    context_settings={
        "show_default": True,
        "token_normalize_func": lambda name: name.replace("_", "-"),
    }
)
def build() -> None:
    """Write a benchmark's items as JSON Lines."""


def _filter(
    name: str, valid: tuple[str, ...], default: str | None = None
) -> Callable[[Command], Command]:
    return click.option(
        name,
        multiple=True,
        default=[default] if default else [],
        callback=lambda _context, _option, values: list(values) or None,
        help=f"One or more of {', '.join(valid)}.",
    )


@build.command()
@click.option("--out", required=True, type=Path, metavar="FILE", help="The .jsonl file to write.")
@click.option("--facts", type=Path, help="A fact table or CronQuestions folder to build from.")
@click.option("--columns", help='Your headings for facts, as "person=Mayor,start=Sworn in".')
@click.option("--items", type=Path, help="A file of finished items to filter or convert.")
@click.option("--n", "-n", default=DEFAULT_SIZE, help="How many items.")
@click.option("--seed", default=0, help="Decides the items and their order.")
@_filter("--question-type", QUESTION_TYPES)
@_filter("--perturbation", PERTURBATIONS)
@click.option("--magnitude", default=1.0, help="Scales how far a date may move.")
@click.option("--evidence", default="conflicting", help=f"One of {', '.join(EVIDENCE_CHOICES)}.")
@click.option(
    "--known-by",
    multiple=True,
    metavar="MODEL",
    help="Keep only facts that this model recalls. Give it again for more models.",
)
@click.option("--max-tokens", type=click.IntRange(min=1), help="Caps each reply to --known-by.")
def timeconfqa(
    out: Path, known_by: tuple[str, ...], max_tokens: int | None, **parameters: Any
) -> None:
    """Build TimeConfQA. Read the file back with `-T items=FILE`."""
    _protect(out, parameters["facts"], parameters["items"])
    if known_by:
        if parameters["items"]:
            raise InputError("--known-by chooses facts, so it cannot apply to --items. Drop one.")
        # Inspect takes seconds to import, and a plain build does without it.
        from timeanchor.experiments.known_by import known_timelines

        parameters["narrow"] = partial(known_timelines, models=known_by, max_tokens=max_tokens)
    built = build_items(**parameters)
    write_items(out, built.items)
    _report(out, len(built.items), built.notes)


@build.command()
@click.option("--out", required=True, type=Path, metavar="FILE", help="The .jsonl file to write.")
@click.option("--source", default="official", help="official, generated, or a file or folder.")
@_filter("--level", LEVELS, dataset.DEFAULT_LEVELS)
@_filter("--question-type", PLAN_TYPES)
@_filter("--split", official.SPLITS)
@click.option(
    "--n",
    "-n",
    type=int,
    help=f"How many items. By default all, or if generated {dataset.GENERATED_PER_STRATUM} "
    "for each level and question type.",
)
@click.option("--seed", default=0, help="Decides the items and their order.")
@click.option(
    "--events",
    type=int,
    help=f"Events in each generated plan, {plans.FEWEST_EVENTS} to {plans.MOST_EVENTS}.",
)
@click.option("--rules", default="published", help=f"One of {', '.join(dataset.RULE_TEXTS)}.")
def unseentimeqa(out: Path, **parameters: Any) -> None:
    """Build UnSeenTimeQA. Read the file back with `-T source=FILE`."""
    source = parameters["source"]
    _protect(out, None if source in ("official", "generated") else Path(source))
    built = dataset.build_items(**parameters)
    item_file.write_items(out, built.items)
    _report(out, len(built.items), built.notes)


def _protect(out: Path, *sources: Path | None) -> None:
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"Items are written as JSON Lines. Name the file {out.stem}.jsonl.")
    for source in filter(None, sources):
        if source.expanduser().resolve() == out.resolve():
            raise InputError(f"--out would overwrite the input, {source}. Choose another file.")


def _report(out: Path, count: int, notes: list[str]) -> None:
    for note in notes:
        click.echo(note, err=True)
    click.echo(f"Wrote {count:,} items to {out}.")
