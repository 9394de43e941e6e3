"""`timeanchor report`."""

import gc
from functools import partial
from pathlib import Path

import click

from timeanchor.errors import InputError

FORMATS = (".html", ".md", ".csv", ".json", ".tex")


def _known_formats(_context: object, _option: object, outs: tuple[Path, ...]) -> tuple[Path, ...]:
    for out in outs:
        if out.suffix.lower() not in FORMATS:
            raise InputError(f"--out {out} names no format. End it in one of {', '.join(FORMATS)}.")
    return outs


out_option = click.option(
    "--out",
    "outs",
    multiple=True,
    type=Path,
    metavar="FILE",
    callback=_known_formats,
    help=f"The report: {', '.join(FORMATS)}. Give it again for more formats. By default, "
    "report.html in the log folder.",
)


@click.command()
@click.argument("folder", type=Path)
@out_option
@click.option("--plots", type=Path, metavar="FOLDER", help="Also write each plot as PDF and PNG.")
def report(folder: Path, outs: tuple[Path, ...], plots: Path | None) -> None:
    """Report on every log in FOLDER and beneath it."""
    # At its usual pace, the collector walks every record many times over and frees none.
    click.get_current_context().call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(200_000)
    # These take seconds to import, and the other commands do without them.
    from rich.console import Console
    from rich.progress import track

    from timeanchor.experiments.report.arms import item_sets
    from timeanchor.experiments.report.logs import find_logs, read_runs
    from timeanchor.experiments.report.output import publish

    paths = find_logs(folder)
    if not paths:
        raise InputError(f"{folder} holds no logs. Give the --log-dir of an evaluation.")
    if clash := {out.resolve() for out in outs} & {path.resolve() for path in paths}:
        raise InputError(f"--out would overwrite the log {clash.pop()}. Choose another file.")
    console = Console(stderr=True)
    bar = track(paths, "Reading logs", console=console, transient=True)
    runs, skipped = read_runs(bar)
    notes = list(map(str, skipped))
    if not runs:
        raise InputError(
            "\n".join([*notes, "No log is usable. Finish one with inspect eval-retry."])
        )
    home = folder if folder.is_dir() else folder.parent
    publish(item_sets(runs), notes, outs or [home / "report.html"], plots)
