"""Flags that were given twice, of which click would silently keep the last."""

import copy
from collections.abc import Iterable, Sequence

import click

from timeanchor.errors import InputError


def repeated_flags(command: click.Command, arguments: Sequence[str]) -> dict[str, list[str]]:
    """The values of each flag that takes one value, and was given different ones."""
    options = [copy.copy(own) for own in command.params if isinstance(own, click.Option)]
    single = [option for option in options if not option.multiple and not option.is_flag]
    for option in single:
        option.multiple = True
    command = click.Command(None, params=[*options])
    lenient = click.Context(command, ignore_unknown_options=True, resilient_parsing=True)
    given = command.make_parser(lenient).parse_args(list(arguments))[0]
    values = {max(option.opts, key=len): given.get(option.name or "", []) for option in single}
    return {flag: list(map(str, own)) for flag, own in values.items() if len(set(own)) > 1}


def check_pairs(flag: str, pairs: Iterable[str]) -> None:
    """Refuse a `name=value` with no value, and a name with two."""
    seen: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"{flag} {pair!r} cannot be read. Write it as name=value.")
        if (first := seen.setdefault(name.replace("-", "_"), value)) != value:
            raise InputError(
                f"{flag} {name} is given twice, as {first} and {value}. Keep one."
                + f" Where it takes several, write {name}={first},{value}." * (flag == "-T")
            )
