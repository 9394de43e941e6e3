"""`timeanchor prompts`: write a method's prompts to files, for editing."""

from pathlib import Path

import click

from timeanchor.errors import InputError, one_of
from timeanchor.files.text import write_text


@click.command()
@click.argument("method")
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="Where to write them.")
def prompts(method: str, out: Path) -> None:
    """Write METHOD's prompts to files. Use edited ones with `-S prompts=FOLDER`."""
    # Inspect takes seconds to import, and the other commands do without it.
    from timeanchor.runtime.prompts import DEFAULTS, SUFFIX
    from timeanchor.runtime.registry import load_declarations

    load_declarations()
    texts = DEFAULTS[one_of("METHOD", method.removeprefix("timeanchor/"), sorted(DEFAULTS))]
    files = {out / f"{name}{SUFFIX}": text for name, text in texts.items()}
    if taken := [path for path in files if path.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold your edits. Choose another folder.")
    for path, text in files.items():
        write_text(path, text + "\n")
    click.echo(f"Wrote {len(files)} prompts to {out}.")
