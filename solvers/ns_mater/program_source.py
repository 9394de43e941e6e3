"""Where a sample's scheduler comes from: a user's file, the cache on disk, or the coder model."""

import hashlib
import json
from logging import getLogger
from pathlib import Path
from typing import Literal

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.util import concurrency, span, suspend_limits
from pydantic import BaseModel, ValidationError

from timeanchor.errors import InputError, file_path, one_of, whole_number
from timeanchor.files.download import cache_dir
from timeanchor.files.text import read_text, write_text
from timeanchor.problems import Metadata
from timeanchor.runtime.default_model import model_for
from timeanchor.runtime.internals import settings_of
from timeanchor.runtime.markdown import code_block, plain
from timeanchor.runtime.methods import EARLIER_WORK, Arguments, SharedWork
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.settings import DELIVERY
from timeanchor.runtime.traces import SYNTHESIS, ProgramRecord, ScheduleTrace
from timeanchor.sandbox import SandboxInfo, describe_sandbox
from timeanchor.scheduling.logistics.cases import (
    Case,
    curated_cases,
    demonstrations,
    random_cases,
    read_cases,
)
from timeanchor.solvers.ns_mater.program import FUNCTION
from timeanchor.solvers.ns_mater.synthesis import CODER, Synthesis, verify

logger = getLogger(__name__)

CASE_SETS = ("curated", "random")
MOST_ROUNDS = 10_000
USUAL_ROUNDS = 10


def is_parallel(metadata: Metadata) -> bool:
    """Whether the sample has the parallel rules, which have verification cases of their own."""
    return bool(metadata["level"] == "hard_parallel")


def refuse_easy_levels(metadata: Metadata) -> str | None:
    """The reason to refuse a sample whose level needs no scheduler, or None."""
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


SHARED_PROGRAM = SharedWork(
    key=lambda metadata: (metadata["problem"]["rules"], is_parallel(metadata)),
    store_key="ScheduleTrace:program",
    role=CODER,
    calls=_coder_calls,
    tokens=(3000, 1500),
)


def dialect_of(sandbox: SandboxInfo) -> str:
    """What the coder must be told about the Python that will run its program."""
    return f"{sandbox.subset or 'Use the standard library only.'}\n\n"


class CachedProgram(BaseModel):
    """A verified program, as the cache holds it on disk."""

    format: Literal[1] = 1
    coder: str
    code: str
    accuracies: list[float]


class ProgramSource:
    """Provides one program for each coder and rule set, however many samples ask for it.

    One instance serves every model in a run, so its state is held by cache key.
    """

    def __init__(
        self,
        prompts: Prompts,
        cases: str,
        extra_cases: str | None,
        rounds: int,
        seed: int,
        program: str | None,
        variant: str = "full",
    ) -> None:
        one_of("cases", cases, CASE_SETS)
        whole_number("rounds", rounds, least=0, most=MOST_ROUNDS)
        verifying = variant != "no_verification"
        self.prompts, self.variant, self.seed = prompts, variant, seed
        self.rounds = rounds if verifying else 0
        self.cases = {
            parallel: _cases(cases, extra_cases, parallel, seed) if verifying else []
            for parallel in (False, True)
        }
        """The verification cases for serial (False) and for parallel (True) rules."""
        self.supplied = None if program is None else _read_program(file_path("program", program))
        self._started: dict[str, Synthesis] = {}
        self._finished: dict[str, ProgramRecord] = {}

    async def fetch(self, state: TaskState, rules: str) -> str | None:
        """The scheduler for these rules, noted in the sample's trace and transcript."""
        # A resumed run keeps its earlier program, even an unverified one, which is never cached.
        earlier = (ProgramRecord(**own) for own in state.metadata.get(EARLIER_WORK, []))
        record = next((own for own in earlier if own.coder == str(model_for(CODER))), None)
        record = record or await self._program_for(rules, is_parallel(state.metadata))
        state.store_as(ScheduleTrace).program = record
        transcript().info(_program_view(record), source="Program")
        return record.code

    async def _program_for(self, rules: str, parallel: bool) -> ProgramRecord:
        # The work serves all samples, so it must not count against the first one's limits.
        with suspend_limits():
            sandbox = await describe_sandbox()
            synthesis = Synthesis(
                self.prompts,
                rules,
                dialect_of(sandbox),
                demonstrations(parallel),
                self.cases[parallel],
                self.rounds,
            )
            key = self._cache_key(synthesis, sandbox.name)
            # Another arm's solver may be making the same program, which the cache will then hold.
            async with concurrency(SYNTHESIS, 1, key=str(key), visible=False):
                if key not in self._finished:
                    async with span(SYNTHESIS):
                        synthesis = self._started.setdefault(key, synthesis)
                        self._finished[key] = await self._obtain(key, synthesis, sandbox.name)
                    _warn_if_unverified(self._finished[key], parallel)
        return self._finished[key]

    def _cache_key(self, synthesis: Synthesis, sandbox: str) -> str:
        """A digest of everything that shapes the program."""
        coder = model_for(CODER)
        settings = settings_of(coder).model_dump(exclude=DELIVERY, exclude_none=True)
        inputs = {
            "rules": synthesis.rules,
            "prompts": [self.prompts.texts[name] for name in ("contract", "generate", "debug")],
            "variant": self.variant,
            "cases": [case.model_dump() for case in (*synthesis.demonstrations, *synthesis.cases)],
            "rounds": self.rounds,
            "seed": self.seed,
            "sandbox": [sandbox, synthesis.dialect],
        }
        parts = [str(coder), coder.api.base_url, coder.model_args, settings, inputs]
        text = json.dumps(parts, sort_keys=True, default=repr)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    async def _obtain(self, key: str, synthesis: Synthesis, sandbox: str) -> ProgramRecord:
        coder, path = str(model_for(CODER)), cache_dir() / "programs" / f"{key}.json"
        if self.supplied is not None:
            best = await verify(self.supplied, synthesis.cases)
            synthesis.drafts = [best]
        elif cached := _load(path):
            fields = cached.model_dump(exclude={"format"})
            return ProgramRecord(**fields, origin="cached", sandbox=sandbox, verified=True)
        else:
            best = await synthesis.finish()
        record = ProgramRecord(
            code=best.code,
            origin="made" if self.supplied is None else "supplied",
            coder=coder if self.supplied is None else None,
            sandbox=sandbox,
            verified=best.passed if synthesis.cases else None,
            accuracies=[draft.accuracy for draft in synthesis.drafts] if synthesis.cases else [],
        )
        if record.origin == "made" and record.verified and record.code:
            _save(path, CachedProgram(coder=coder, code=record.code, accuracies=record.accuracies))
        return record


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


def _load(path: Path) -> CachedProgram | None:
    try:
        return CachedProgram.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        logger.warning(f"{path} cannot be read, so its program is made afresh.")
        return None


def _save(path: Path, program: CachedProgram) -> None:
    try:
        write_text(path, program.model_dump_json(indent=2))
    except InputError as error:
        # The program is in the log too, so the run need not fail for this.
        logger.warning(f"The program was not cached. {error} TIMEANCHOR_CACHE_DIR sets the folder.")


def _warn_if_unverified(program: ProgramRecord, parallel: bool) -> None:
    rules = f"the {'parallel' if parallel else 'serial'} rules"
    if program.code is None:
        logger.warning(
            f"{program.coder} wrote no program for {rules}, so those samples score unparsed. "
            "Try a higher --max-tokens, or another --model-role coder=MODEL."
        )
    elif program.verified is False:
        logger.warning(
            f"No program for {rules} passed verification. Using the best, which times "
            f"{max(program.accuracies):.0%} of the cases' events right."
        )


def _program_view(record: ProgramRecord) -> str:
    status = {True: "verified", False: "NOT verified", None: "unchecked"}[record.verified]
    rounds = ", ".join(f"{accuracy:.0%}" for accuracy in record.accuracies) or "not measured"
    by = f" by {plain(record.coder)}" if record.coder else ""
    return (
        f"**Program: {status}** ({record.origin}{by}; sandbox: {plain(record.sandbox)}). "
        f"Events timed right, by round: {rounds}.\n\n{code_block(record.code or '# none')}"
    )
