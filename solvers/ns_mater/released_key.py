"""Finding a program that the first release cached.

That release knew only logistics, and its key held its prompts, cases and sandbox note word for
word. They have changed since, so released_key.json keeps them as they were.
"""

import json
from pathlib import Path
from typing import Any

from timeanchor.sandbox import SandboxInfo
from timeanchor.scheduling.domain import Domain
from timeanchor.scheduling.logistics.cases import random_cases, read_cases
from timeanchor.scheduling.logistics.domain import NAMES

PARALLEL = {name: parallel for parallel, name in NAMES.items()}


def released_inputs(
    domain: Domain, now: dict[str, Any], extra: Path | None, sandbox: SandboxInfo
) -> dict[str, Any] | None:
    """What that release would have digested, given what this one does."""
    if (parallel := PARALLEL.get(domain.name)) is None:
        return None
    then = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    own = then["parallel" if parallel else "serial"]
    cases = own["curated"]
    if now["cases"] == "random":
        cases = [case.model_dump() for case in random_cases(parallel, now["seed"], len(cases))]
    added = [case.model_dump() for case in read_cases(extra, parallel)] if extra else []
    subset = then["subset"] if sandbox.subset else "Use the standard library only."
    return {
        "prompts": [now["replaced"].get(name, text) for name, text in then["prompts"].items()],
        "cases": [*own["demonstrations"], *cases, *added],
        "sandbox": [sandbox.name, f"{subset}\n\n"],
        **{name: now[name] for name in ("rules", "variant", "rounds", "seed")},
    }
