"""The arguments that choose a scheduler, and the levels that one can serve."""

from pathlib import Path

from timeanchor.errors import InputError, file_path, one_of, whole_number
from timeanchor.files.text import read_text
from timeanchor.problems import Metadata
from timeanchor.runtime.methods import Arguments, SharedWork
from timeanchor.runtime.prompts import Prompts
from timeanchor.scheduling.logistics.cases import Case, curated_cases, random_cases, read_cases
from timeanchor.solvers.ns_mater.program import FUNCTION
from timeanchor.solvers.ns_mater.program_maker import ProgramMaker
from timeanchor.solvers.ns_mater.synthesis import CODER

CASE_SETS = ("curated", "random")
MOST_ROUNDS = 10_000
USUAL_ROUNDS = 10


def program_maker(
    prompts: Prompts,
    cases: str,
    extra_cases: str | None,
    rounds: int,
    seed: int,
    program: str | None,
    variant: str = "full",
) -> ProgramMaker:
    """The maker that a solver's arguments describe. Equal arguments share cached programs."""
    one_of("cases", cases, CASE_SETS)
    whole_number("rounds", rounds, least=0, most=MOST_ROUNDS)
    verifying = variant != "no_verification"
    case_sets = {
        parallel: _cases(cases, extra_cases, parallel, seed) if verifying else []
        for parallel in (False, True)
    }
    supplied = None if program is None else _read_program(file_path("program", program))
    return ProgramMaker(prompts, variant, case_sets, rounds if verifying else 0, seed, supplied)


def is_parallel(metadata: Metadata) -> bool:
    """The level names the rule set, and so picks the verification cases."""
    return bool(metadata["level"] == "hard_parallel")


def easy_level(metadata: Metadata) -> str | None:
    """Why a scheduler has no use on this sample, if it has none."""
    if metadata["level"].startswith("hard"):
        return None
    return (
        f"is for the hard levels, whose times must be worked out, not for {metadata['level']}. "
        "Use -T level=hard_serial,hard_parallel, or choose from: direct, cot, few_shot, raster."
    )


def _coder_calls(args: Arguments) -> int:
    if "program" in args or args.get("variant") in ("no_neural", "no_symbolic"):
        return 0
    most = 0 if args.get("variant") == "no_verification" else args.get("rounds", USUAL_ROUNDS)
    return 1 + min(int(most), USUAL_ROUNDS)


PROGRAM = SharedWork(
    key=lambda metadata: (metadata["problem"]["rules"], is_parallel(metadata)),
    store_key="ScheduleTrace:program",
    role=CODER,
    calls=_coder_calls,
    tokens=(3000, 1500),
)


def _cases(kind: str, extra: str | None, parallel: bool, seed: int) -> list[Case]:
    cases = curated_cases(parallel)
    if kind == "random":
        cases = random_cases(parallel, seed, len(cases))
    return cases + ([] if extra is None else read_cases(file_path("extra_cases", extra), parallel))


def _read_program(path: Path) -> str:
    code = read_text(path)
    if FUNCTION not in code:
        raise InputError(
            f"{path} does not define {FUNCTION}(initial_states_description, events_format, "
            "events_str, condition). Give a Python file that does."
        )
    return code
